import { isRecord, type JsonSchema } from "@stepgate/core/host";

const VARIABLE: JsonSchema = { type: "string", pattern: "\\$\\{[^}]+\\}" };

/** One JSON Schema, put together from schemas that were each written as a document of their own. */
export class SchemaDocument {
  readonly #definitions: Record<string, JsonSchema> = {};
  #count = 0;

  /** With `allowsVariables`, any single value may be `${NAME}`. */
  constructor(private readonly allowsVariables: boolean) {}

  /** Stores a schema once, and gives a reference to it. */
  define(schema: JsonSchema): JsonSchema {
    const key = `part${++this.#count}`;
    this.#definitions[key] = schema;
    return { $ref: `#/definitions/${key}` };
  }

  /** Makes a whole schema fit to be a part of this one. Its references, which start at its own root, keep working. */
  adopt({ $schema, $id, ...schema }: JsonSchema): JsonSchema {
    const text = JSON.stringify(schema);
    if (!text.includes('"$ref":"#')) return schema;
    const key = `part${++this.#count}`;
    const moved: JsonSchema = JSON.parse(text.replaceAll('"$ref":"#', `"$ref":"#/definitions/${key}`));
    this.#definitions[key] = moved;
    return moved;
  }

  finish(title: string, root: JsonSchema): JsonSchema {
    const whole = this.#asRead({ ...root, definitions: this.#definitions });
    return { $schema: "http://json-schema.org/draft-07/schema#", title, ...whole };
  }

  /** Brings a schema into line with how files are read: unknown keys are mistakes, unless they start with `x-`. */
  #asRead(schema: JsonSchema): JsonSchema {
    // A pattern has lost its flags, such as `i`, and would refuse values that are right.
    const { pattern, ...kept } = schema;
    const result: Record<string, unknown> = kept;
    const inner = (value: unknown): unknown => (isRecord(value) ? this.#asRead(value) : value);
    for (const [key, value] of Object.entries(schema)) {
      if (["items", "additionalProperties", "anyOf"].includes(key))
        result[key] = Array.isArray(value) ? value.map(inner) : inner(value);
      else if (["properties", "definitions"].includes(key) && isRecord(value))
        result[key] = Object.fromEntries(Object.entries(value).map(([name, part]) => [name, inner(part)]));
    }
    if (schema.oneOf) {
      // Once widened, a value may fit several members.
      result.anyOf = schema.oneOf.map(inner);
      delete result.oneOf;
    }
    if (schema.type === "object") {
      if (schema.properties && !schema.additionalProperties) {
        result.additionalProperties = false;
        result.patternProperties = { ...Object(schema.patternProperties), "^x-": {} };
      }
      // A heading with nothing under it counts as unset.
      if (!schema.required) result.type = ["object", "null"];
      return result;
    }
    // `version: 2` is read as text.
    if (schema.type === "string" && !schema.enum && schema.const === undefined)
      result.type = ["string", "number", "boolean"];
    if (!this.allowsVariables || schema.type === undefined || schema.type === "array") return result;
    return { description: schema.description, anyOf: [result, VARIABLE] };
  }
}

/** Changes a schema, or each member if it is a union. */
export function mapMembers(schema: JsonSchema, change: (member: JsonSchema) => JsonSchema): JsonSchema {
  const { anyOf, oneOf, ...rest } = schema;
  const members = anyOf ?? oneOf;
  return members ? { ...rest, anyOf: members.map((member) => mapMembers(member, change)) } : change(schema);
}

export function withProperties(schema: JsonSchema, properties: JsonSchema["properties"]): JsonSchema {
  return { ...schema, properties: { ...schema.properties, ...properties } };
}

/** Holds a value to `rule` if it meets `condition`, and else to `otherwise`. */
export function when(condition: JsonSchema, rule: JsonSchema, otherwise: JsonSchema = {}): JsonSchema {
  // biome-ignore lint/suspicious/noThenProperty: a JSON Schema keyword
  return { if: condition, then: rule, else: otherwise };
}
