import { unescape as percentDecode } from "node:querystring";
import { isDeepStrictEqual } from "node:util";
import { isRecord } from "@stepgate/core/host";

// Anthropic and OpenAI refuse a whole request if one tool's schema is not a plain object at its top. What is offered
// here takes at least what the server's own schema takes, and the server still checks each call.

type Schema = Record<string, unknown>;

const NOT_AT_THE_TOP: readonly string[] = ["anyOf", "oneOf", "allOf", "not", "enum", "const", "$ref"];
const MAX_DEPTH = 8;

/** The arguments that a schema speaks of, with its unions and references opened. */
interface Shape {
  readonly properties: ReadonlyMap<string, unknown>;
  readonly required: readonly string[];
  /** What the unions say that the two above cannot, for the model to read. */
  readonly notes: readonly string[];
}

export function offeredSchema(original: Schema): { readonly schema: Schema; readonly notes: readonly string[] } {
  const kept = Object.fromEntries(Object.entries(original).filter(([key]) => !NOT_AT_THE_TOP.includes(key)));
  const { properties, required, notes } = shapeOf(original, original, []);
  const schema = {
    ...kept,
    type: "object",
    properties: Object.fromEntries(properties),
    ...(required.length > 0 && { required }),
  };
  return { schema: mendReferences(schema, schema, original, []) as Schema, notes };
}

/** What a reference within the same schema leads to. */
export function follow(reference: unknown, root: unknown): unknown {
  if (typeof reference !== "string" || !/^#(\/|$)/.test(reference)) return undefined;
  const keys = reference.split("/").slice(1);
  return keys.reduce((node, key) => Object(node)[percentDecode(key).replaceAll("~1", "/").replaceAll("~0", "~")], root);
}

function shapeOf(schema: unknown, root: Schema, above: readonly unknown[]): Shape {
  if (!isRecord(schema) || above.includes(schema) || above.length > MAX_DEPTH) return allOf([]);
  const open = (part: unknown): Shape => shapeOf(part, root, [...above, schema]);
  const own = {
    properties: new Map(Object.entries(isRecord(schema.properties) ? schema.properties : {})),
    required: listOf(schema.required).filter((name) => typeof name === "string"),
    notes: [],
  };
  const parts = [follow(schema.$ref, root), ...listOf(schema.allOf)].map(open);
  const unions = [schema.anyOf, schema.oneOf].map((forms) => anyOf(listOf(forms).map(open)));
  const sure = allOf([own, ...parts]);
  const whole = allOf([sure, ...unions]);
  // What a form says of an argument that is described outside the union holds only for that form.
  return { ...whole, properties: new Map([...whole.properties, ...sure.properties]) };
}

function allOf(shapes: readonly Shape[]): Shape {
  return {
    properties: mergeProperties(shapes, (all) => Object.assign({}, ...all.toReversed())),
    required: [...new Set(shapes.flatMap(({ required }) => required))],
    notes: shapes.flatMap(({ notes }) => notes),
  };
}

function anyOf(forms: readonly Shape[]): Shape {
  if (forms.length < 2) return allOf(forms);
  const { required } = allOf(forms);
  return {
    properties: mergeProperties(forms, (all) => ({ anyOf: all })),
    required: required.filter((name) => forms.every((form) => form.required.includes(name))),
    notes: [
      `Give the arguments of one of these forms, where ? marks an optional one: ${forms.map(show).join(" or ")}.`,
    ],
  };
}

function mergeProperties(shapes: readonly Shape[], merge: (all: unknown[]) => unknown): Map<string, unknown> {
  const found = new Map<string, unknown[]>();
  for (const [name, schema] of shapes.flatMap(({ properties }) => [...properties])) {
    const all = found.get(name) ?? [];
    if (!all.some((other) => isDeepStrictEqual(other, schema))) found.set(name, [...all, schema]);
  }
  return new Map([...found].map(([name, all]) => [name, all.length === 1 ? all[0] : merge(all)]));
}

function show({ properties, required }: Shape): string {
  const names = [...new Set([...required, ...properties.keys()])].map((name) => {
    const { const: fixed, enum: values } = Object(properties.get(name));
    const only: unknown = fixed ?? (listOf(values).length === 1 ? values[0] : undefined);
    return `${name}${required.includes(name) ? "" : "?"}${only === undefined ? "" : `: ${JSON.stringify(only)}`}`;
  });
  return `{${names.join(", ")}}`;
}

/** A reference into a union that is gone is replaced by what it led to. One that leads nowhere is left out. */
function mendReferences(node: unknown, offered: Schema, original: Schema, inlined: readonly string[]): unknown {
  if (Array.isArray(node)) return node.map((item) => mendReferences(item, offered, original, inlined));
  if (!isRecord(node)) return node;
  const { $ref, ...rest } = node;
  if (typeof $ref === "string" && $ref.startsWith("#/") && follow($ref, offered) === undefined) {
    const target = inlined.includes($ref) || inlined.length > MAX_DEPTH ? {} : Object(follow($ref, original));
    return mendReferences({ ...target, ...rest }, offered, original, [...inlined, $ref]);
  }
  const entries = Object.entries(node).map(([key, value]) => [key, mendReferences(value, offered, original, inlined)]);
  return Object.fromEntries(entries);
}

function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}
