import type { Logger, LogLevel } from "@stepgate/core";

export type Mask = (text: string) => string;

/** `engine.mask` knows the start of a secret from its eighth character, at the end of a long text that was cut. */
const UNRECOGNISED_START = 7;
const asCutText = (text: string): string => `${"\0".repeat(200)}${text}…`;

/** A masked copy of plain data, keys included. */
export function maskData<Value>(value: Value, mask: Mask): Value {
  if (typeof value === "string") return mask(value) as Value;
  if (typeof value === "number") return mask(String(value)) === String(value) ? value : (mask(String(value)) as Value);
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map((item) => maskData(item, mask)) as Value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [mask(key), maskData(item, mask)])) as Value;
}

export function maskLogger(logger: Logger, mask: Mask): Logger {
  const at =
    (level: LogLevel): Logger[LogLevel] =>
    (message, fields) =>
      fields ? logger[level](mask(message), maskData(fields, mask)) : logger[level](mask(message));
  return { debug: at("debug"), info: at("info"), warn: at("warn"), error: at("error") };
}

/**
 * Masks a text that arrives in pieces. It stays a few characters behind, and from the first sign of a secret it holds
 * back the rest until the text is whole, since one secret may contain another.
 */
export class PieceMasker {
  #passed = "";
  #held = "";
  #suspect = false;

  constructor(private readonly mask: Mask) {}

  /** Gives what may be shown now. */
  add(piece: string): string {
    this.#held += piece;
    this.#suspect ||= this.mask(asCutText(this.#held)) !== asCutText(this.#held);
    if (this.#suspect) return "";
    // Never half of a surrogate pair.
    const safe = this.#held.slice(0, -UNRECOGNISED_START).replace(/[\uD800-\uDBFF]$/, "");
    this.#held = this.#held.slice(safe.length);
    this.#passed += safe;
    return safe;
  }

  /** Gives the rest, once no more pieces will come. */
  finish(): string {
    const whole = this.mask(this.#passed + this.#held);
    return whole.startsWith(this.#passed) ? whole.slice(this.#passed.length) : this.mask(this.#held);
  }
}
