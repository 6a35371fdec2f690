import type { FieldSchema } from "@stepgate/core";
import { isRecord } from "@stepgate/core/host";
import type { PipelineInfo } from "@stepgate/engine";
import { parseLossless } from "@stepgate/json-fields";
import { controlName } from "../parts/fields.js";
import { badInput, type Form } from "../visit.js";
import { readLabels } from "./read-labels.js";

type Data = Record<string, unknown>;
type Reads = PipelineInfo["eventReads"];

/** A field for each label and data key that the templates read, under the name by which they read it. */
export function eventFields(reads: Reads): Record<string, FieldSchema> {
  return Object.fromEntries(reads.map((path) => [path.join("."), { type: "string", default: "" }]));
}

/** The labels and data in those fields, with what was typed as lines and as JSON. An empty field is left out. */
export function readEvent(reads: Reads, form: Form): { labels: Record<string, string>; data: Data } {
  const event = { labels: readLabels(form("labels")), metadata: readData(form("data")) };
  for (const path of reads) {
    const text = form(controlName(path.join(".")));
    if (text !== "" && !put(event, path, path[0] === "labels" ? text : readValue(text)))
      badInput(`${path.join(".")} is given in its own field, and also under "More". Give it once.`);
  }
  return { labels: event.labels, data: event.metadata };
}

/** False if something is there already. */
function put(holder: Data, [key = "", ...below]: readonly string[], value: unknown): boolean {
  const isNew = !Object.hasOwn(holder, key);
  // Assigning to `__proto__` would not make a field.
  if (isNew) Object.defineProperty(holder, key, { value: below.length > 0 ? {} : value, enumerable: true });
  const inner = holder[key];
  return below.length === 0 ? isNew : isRecord(inner) && put(inner, below, value);
}

/** JSON if it is JSON. A number that would not read back as typed, such as 1.10, stays text. */
function readValue(text: string): unknown {
  try {
    const value = parseLossless(text);
    return typeof value === "number" && String(value) !== text ? text : value;
  } catch {
    return text;
  }
}

function readData(text: string): Data {
  let value: unknown;
  try {
    value = parseLossless(text || "{}");
  } catch (error) {
    badInput(`The data is not JSON: ${(error as Error).message}`);
  }
  refuseRepeatedKeys(text);
  return isRecord(value) ? value : badInput('The data must be a JSON object, such as {"host": "db-1"}.');
}

/** `JSON.parse` would keep the last one. The text must be valid JSON. */
function refuseRepeatedKeys(json: string): void {
  const open: Set<string>[] = [];
  for (const [token, quoted = "", colon] of json.matchAll(/("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?|[{}]/g)) {
    if (token === "{") open.push(new Set());
    else if (token === "}") open.pop();
    else if (colon) {
      const key: string = JSON.parse(quoted);
      if (open.at(-1)?.has(key)) badInput(`The data has the key ${quoted} twice. Give it once.`);
      open.at(-1)?.add(key);
    }
  }
}
