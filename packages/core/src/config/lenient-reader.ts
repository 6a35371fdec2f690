import { closestName } from "@stepgate/template";
import type { StepProblem } from "../contract/description.js";
import type { Path } from "../contract/json.js";
import { isRecord, readBoolean, readNumber } from "../running/plain-data.js";
import type { CheckConfigOptions } from "./check-config.js";
import { alternativesOf, type JsonSchema, typesOf, wordsOf } from "./json-schema.js";

/** Reads a value as its author meant it, by what the schema expects at each place, and takes out unknown keys. */
export class LenientReader {
  readonly problems: StepProblem[] = [];
  /** The keys that a misspelt one probably stands for, so that they are not also reported as missing. */
  readonly misspelt: Path[] = [];

  constructor(
    private readonly root: JsonSchema,
    private readonly options: Pick<CheckConfigOptions, "sourceText" | "onFreeForm">,
  ) {}

  read(value: unknown, schema: JsonSchema = this.root, path: Path = []): unknown {
    const options = alternativesOf(schema, this.root);
    if (options.some(allowsAnything)) {
      this.options.onFreeForm?.(value, path);
      return value;
    }
    if (Array.isArray(value)) {
      const items = options.find((option) => typesOf(option).includes("array"))?.items;
      return isRecord(items) ? value.map((item, index) => this.read(item, items, [...path, index])) : value;
    }
    if (!isRecord(value)) return this.readScalar(value, options, path);
    const objects = options.filter((option) => typesOf(option).includes("object"));
    const fitting = objects.length === 1 ? objects : objects.filter((option) => hasTagOf(option, value));
    return fitting.length === 1 && fitting[0] ? this.readMapping(value, fitting[0], path) : value;
  }

  private readMapping(value: Record<string, unknown>, schema: JsonSchema, path: Path): Record<string, unknown> {
    const { properties = {}, additionalProperties = schema.properties === undefined } = schema;
    const entries: [string, unknown][] = [];
    for (const [key, item] of Object.entries(value)) {
      const known = Object.hasOwn(properties, key) ? properties[key] : undefined;
      if (known) {
        // A key with nothing after it means that the author left it unset.
        if (item === null && !this.allowsNull(known)) continue;
        entries.push([key, this.read(item, known, [...path, key])]);
      } else if (additionalProperties) {
        entries.push([key, this.read(item, additionalProperties === true ? {} : additionalProperties, [...path, key])]);
      } else if (!key.startsWith("x-")) {
        // A key that nothing satisfies is in the schema only to be refused.
        this.reportUnknown(
          key,
          Object.keys(properties).filter((name) => properties[name]?.not === undefined),
          path,
        );
      }
    }
    return Object.fromEntries(entries);
  }

  private reportUnknown(key: string, known: string[], path: Path): void {
    const meant = closestName(key, known);
    if (meant) this.misspelt.push([...path, meant]);
    // `timeout` for `timeout_seconds` is only a guess, so it stays a warning.
    const [longer, another] = known.filter((name) => name.split("_").includes(key.replace(/ies$/, "y")));
    const listed = known.length > 0 ? ` The keys here are: ${known.join(", ")}.` : "";
    const keys = longer && !another ? ` Did you mean "${longer}"?` : listed;
    this.problems.push({
      severity: meant ? "error" : "warning",
      path: [...path, key],
      message: meant ? `Unknown key "${key}". Did you mean "${meant}"?` : `Unknown key "${key}" has no effect.${keys}`,
    });
  }

  private readScalar(value: unknown, options: JsonSchema[], path: Path): unknown {
    if (value === null || value === undefined) return value;
    const words = options.flatMap((option) => wordsOf(option) ?? []);
    if (words.includes(value)) return value;
    const types = options.filter((option) => !wordsOf(option)).flatMap(typesOf);
    if (types.includes(typeof value) || (typeof value === "number" && types.includes("integer"))) return value;

    const text = typeof value === "string" ? value : (this.options.sourceText?.(path) ?? String(value));
    const word = words.find((candidate) => String(candidate).toLowerCase() === text.trim().toLowerCase());
    if (word !== undefined) return word;
    if (typeof value !== "string") return types.includes("string") ? text : value;
    const asNumber = types.includes("number") || types.includes("integer") ? readNumber(value) : undefined;
    return asNumber ?? (types.includes("boolean") ? readBoolean(value) : undefined) ?? value;
  }

  private allowsNull(schema: JsonSchema): boolean {
    return alternativesOf(schema, this.root).some(
      (option) => allowsAnything(option) || typesOf(option).includes("null"),
    );
  }
}

function allowsAnything(schema: JsonSchema): boolean {
  return schema.type === undefined && !wordsOf(schema);
}

/** Whether the value has the constant that tells this member of a union from the others. */
function hasTagOf(schema: JsonSchema, value: Record<string, unknown>): boolean {
  const tags = Object.entries(schema.properties ?? {}).filter(([, property]) => property.const !== undefined);
  return (
    tags.length > 0 && tags.every(([key, tag]) => String(value[key]).toLowerCase() === String(tag.const).toLowerCase())
  );
}
