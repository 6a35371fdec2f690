export type JsonValue = string | number | boolean | null | JsonValue[] | JsonObject;

export interface JsonObject {
  [key: string]: JsonValue;
}

/** Keys and list positions that lead to a value. */
export type Path = readonly (string | number)[];

/** What comes back when a value is stored as JSON: a `Date` is text, and a `Map` or a method is gone. */
export type Stored<Value> = unknown extends Value
  ? Value
  : Value extends JsonValue | undefined
    ? Value
    : Value extends bigint
      ? number | string
      : Value extends { toJSON(): infer Json }
        ? Stored<Json>
        : Value extends ReadonlyMap<unknown, unknown> | ReadonlySet<unknown>
          ? Record<never, never>
          : Value extends readonly unknown[]
            ? { [Index in keyof Value]: Stored<Value[Index]> }
            : Value extends object
              ? {
                  [Key in keyof Value as Value[Key] extends Method ? DropUnlessAny<Value[Key], Key> : Key]: Stored<
                    Value[Key]
                  >;
                }
              : Value;

type Method = (...parameters: never) => unknown;
type DropUnlessAny<Value, Key> = unknown extends Value ? Key : never;
