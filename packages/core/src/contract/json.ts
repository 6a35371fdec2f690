export type JsonValue = string | number | boolean | null | JsonValue[] | JsonObject;

export interface JsonObject {
  [key: string]: JsonValue;
}

/** Keys and list positions that lead to a value. */
export type Path = readonly (string | number)[];
