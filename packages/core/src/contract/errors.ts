const ERROR_BRAND: symbol = Symbol.for("stepgate.error");

/** `retryable` may work next time. `permanent` cannot. `fatal` also aborts the run, whatever `on_failure` says. */
export type ErrorKind = "retryable" | "permanent" | "fatal";

export interface StepgateErrorOptions {
  /** A stable name for programs, such as `http_status`. */
  readonly code: string;
  /** Default `permanent`. Any other thrown error counts as `retryable`. */
  readonly kind?: ErrorKind;
  readonly cause?: unknown;
  /** The least time to wait before a retry. */
  readonly retryAfterSeconds?: number;
  /** Kept as the failed step's `raw_response`. */
  readonly rawResponse?: unknown;
}

/** An error that is shown to people without a stack trace, so its message names the cause and the fix. */
export class StepgateError extends Error {
  override readonly name: string = "StepgateError";
  readonly code: string;
  readonly kind: ErrorKind;
  readonly retryAfterSeconds: number | undefined;
  readonly rawResponse: unknown;

  constructor(message: string, options: StepgateErrorOptions) {
    super(message, options.cause === undefined ? undefined : { cause: options.cause });
    this.code = options.code;
    this.kind = options.kind ?? "permanent";
    this.retryAfterSeconds = options.retryAfterSeconds;
    this.rawResponse = options.rawResponse;
    Object.defineProperty(this, ERROR_BRAND, { value: true });
  }
}

/** Use this instead of `instanceof`, which fails between two copies of this package. */
export function isStepgateError(value: unknown): value is StepgateError {
  return typeof value === "object" && value !== null && ERROR_BRAND in value;
}
