export type FieldValue = string | number | boolean;

/** One value that a person fills in, described in a small subset of JSON Schema. */
export type FieldSchema = {
  type: "string" | "integer" | "number" | "boolean";
  description?: string;
  enum?: FieldValue[];
  minimum?: number;
  maximum?: number;
  /** In Unicode code points. */
  minLength?: number;
  maxLength?: number;
  /** In RE2 syntax. It may match anywhere in the text, unless it has `^` and `$`. */
  pattern?: string;
  /** A field without one is required. */
  default?: FieldValue;
};
