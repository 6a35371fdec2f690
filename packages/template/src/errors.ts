const BRAND: unique symbol = Symbol.for("stepgate.template.error");

export type TemplateErrorCode = "syntax" | "undefined" | "limit" | "env_unset" | "escape" | "runtime";

/** A place in the source as nunjucks counts it, from 0. Every token and node is one. */
export interface Place {
  readonly lineno: number;
  readonly colno: number;
}

export class TemplateError extends Error {
  override readonly name: "TemplateError" = "TemplateError";
  readonly code: TemplateErrorCode;
  /** From 1, where known. The message does not repeat it. */
  readonly line: number | undefined;
  readonly column: number | undefined;

  constructor(message: string, details: { code: TemplateErrorCode; line?: number; column?: number }) {
    super(message);
    this.code = details.code;
    this.line = details.line;
    this.column = details.column;
    Object.defineProperty(this, BRAND, { value: true });
  }
}

/** Also true for an error from another installed copy of this package. */
export function isTemplateError(value: unknown): value is TemplateError {
  return typeof value === "object" && value !== null && BRAND in value;
}

export function errorAt(place: Place | undefined, code: TemplateErrorCode, message: string): TemplateError {
  return new TemplateError(message, place ? { code, line: place.lineno + 1, column: place.colno + 1 } : { code });
}

/** Quotes a name for a message. Names can come from data, so a long one is cut between words: half a secret could not be masked. */
export function quoted(name: string): string {
  if (name.length <= 60) return JSON.stringify(name);
  const end = name.lastIndexOf(" ", 60);
  return end > 0 ? JSON.stringify(`${name.slice(0, end)}…`) : `(a text of ${name.length} characters)`;
}
