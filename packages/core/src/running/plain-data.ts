import { stringifyLossless } from "@stepgate/json-fields";
import { isStepgateError, StepgateError } from "../contract/errors.js";
import type { JsonValue, Path } from "../contract/json.js";

export interface DataLimits {
  readonly output_bytes: number;
  readonly nesting_depth: number;
}

export const DEFAULT_DATA_LIMITS: DataLimits = { output_bytes: 10 * 1024 * 1024, nesting_depth: 64 };

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function valueAt(root: unknown, path: Path): unknown {
  return path.reduce<unknown>(
    (node, key) =>
      typeof node === "object" && node !== null && Object.hasOwn(node, key) ? Reflect.get(node, key) : undefined,
    root,
  );
}

export function isNestedDeeperThan(value: unknown, depth: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  if (depth === 0) return true;
  return Object.values(value).some((child) => isNestedDeeperThan(child, depth - 1));
}

/** The value as it would come back from storage, so that a run behaves the same after a restart. */
export function toPlainData(value: unknown, what: string, limits: DataLimits): JsonValue {
  let text: string;
  try {
    text = stringifyLossless(value);
  } catch (cause) {
    // A value's own `toJSON` has refused, and has said why.
    if (isStepgateError(cause)) throw cause;
    if (cause instanceof RangeError && /call stack/.test(cause.message)) throw tooDeep(what, limits);
    const reason = (cause as Error).message.split("\n")[0];
    throw new StepgateError(`${what} cannot be stored as JSON: ${reason}. Use plain data.`, {
      code: "bad_data",
      cause,
    });
  }
  if (text.length * 3 > limits.output_bytes && Buffer.byteLength(text) > limits.output_bytes) {
    throw new StepgateError(
      `${what} is larger than ${limits.output_bytes} bytes. Return less, or raise limits.output_bytes.`,
      { code: "limit" },
    );
  }
  const data: JsonValue = JSON.parse(text);
  if (isNestedDeeperThan(data, limits.nesting_depth)) throw tooDeep(what, limits);
  return data;
}

function tooDeep(what: string, limits: DataLimits): StepgateError {
  return new StepgateError(
    `${what} is nested more than ${limits.nesting_depth} deep. Flatten it, or raise limits.nesting_depth.`,
    { code: "limit" },
  );
}

/** A value as a message shows it: short, and with its type plain to see. */
export function showValue(value: unknown): string {
  if (value === undefined) return "nothing";
  if (Array.isArray(value)) return "a list";
  if (isRecord(value)) return "a mapping";
  const text = typeof value === "string" ? JSON.stringify(value) : String(value);
  if (text.length <= 80) return text;
  // Cut between words, because half of a secret would no longer be recognised and masked.
  const end = text.lastIndexOf(" ", 77);
  return end > 0 ? `${text.slice(0, end)}...` : "a long text";
}

/** The number that a decimal text such as `"0.8"` spells. */
export function readNumber(text: string): number | undefined {
  return /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i.test(text.trim()) ? Number(text) : undefined;
}

/** The boolean that a word such as `no` spells. */
export function readBoolean(text: string): boolean | undefined {
  if (/^(true|yes|on)$/i.test(text.trim())) return true;
  return /^(false|no|off)$/i.test(text.trim()) ? false : undefined;
}
