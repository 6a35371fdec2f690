import type { Span, SpanInfo, Tracer } from "../../api/tracer.js";
import type { RunRow } from "../../journal/rows.js";

type SpanResult = Parameters<Span["end"]>[0];

/** A session's open spans. */
export class Spans {
  readonly #open = new Set<Span>();

  constructor(
    private readonly tracer: Tracer | undefined,
    private readonly run: RunRow,
  ) {}

  start(info: Omit<SpanInfo, "run">, parent: Span | undefined): Span | undefined {
    const span = this.tracer?.startSpan({ ...info, run: this.run }, parent);
    if (span) this.#open.add(span);
    return span;
  }

  end(span: Span | undefined, result: SpanResult): void {
    if (span && this.#open.delete(span)) span.end(result);
  }

  /** The innermost first. */
  endAll(result: SpanResult): void {
    for (const span of [...this.#open].reverse()) this.end(span, result);
  }
}
