import { StepgateError } from "@stepgate/core";
import type { Masked } from "./masks.js";

/** The code of the error that using a withheld value gives. */
export const MASKED_VALUE = "masked_value";

/** Stands for a value whose secret cannot be put back. Using it throws, so only a step that needs the value fails. */
export class Withheld {
  readonly #stored: Masked<unknown>;
  readonly #message: string;

  constructor(stored: Masked<unknown>, message: string) {
    this.#stored = stored;
    this.#message = message;
    // A copy made with `...` must not be an innocent empty object.
    if (typeof stored.value !== "object" || stored.value === null) return;
    for (const [key, value] of Object.entries(stored.value))
      Object.defineProperty(this, key, { value: new Withheld({ value, masks: undefined }, message), enumerable: true });
  }

  // Static, because the data's own keys may have any name.
  static storedOf(withheld: Withheld): Masked<unknown> {
    return withheld.#stored;
  }

  static reasonOf(withheld: Withheld): string {
    return withheld.#message;
  }

  static refuse(withheld: Withheld): never {
    throw new StepgateError(withheld.#message, { code: MASKED_VALUE });
  }

  toJSON(): never {
    return Withheld.refuse(this);
  }

  [Symbol.toPrimitive](): never {
    return Withheld.refuse(this);
  }
}
