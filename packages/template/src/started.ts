/** A host sets this property to true, not enumerable, on the objects for which the test `is started` holds. */
export const STARTED: unique symbol = Symbol.for("stepgate.started");
