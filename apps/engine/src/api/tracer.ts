import type { Stage } from "@stepgate/core";

/** The engine's hook for tracing. A run that waits ends its spans, and opens new ones when it goes on. */
export interface Tracer {
  /** `parent` is undefined for a run's span. */
  startSpan(info: SpanInfo, parent: Span | undefined): Span;
  /** Called when a request with this W3C header has started a run. The header has not been checked. */
  linkRun?(runId: string, traceparent: string): void;
}

export interface SpanInfo {
  /** A `call` is one entry into an executor. */
  readonly kind: "run" | "step" | "branch" | "call";
  readonly name: string;
  readonly executor?: string;
  readonly run: {
    readonly id: string;
    readonly pipeline_name: string;
    readonly stage: Stage;
    readonly team: string | null;
    /** The parent first. */
    readonly ancestors: readonly { readonly runId: string }[];
    /** The parent's step that started it. */
    readonly origin: { readonly step: string } | null;
  };
}

export interface Span {
  /** Runs the work with this span as the active one. */
  activate<Result>(work: () => Result): Result;
  end(result: SpanResult): void;
}

export interface SpanResult {
  readonly status: string;
  readonly error?: string;
  readonly agent?: string;
  readonly model?: string;
  readonly provider?: string;
  readonly input_tokens?: number;
  readonly output_tokens?: number;
}
