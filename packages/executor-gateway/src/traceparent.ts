/** The W3C `traceparent` of the active OpenTelemetry span, if there is one. */
export async function activeTraceparent(): Promise<string | undefined> {
  const { isSpanContextValid, trace } = await import("@opentelemetry/api");
  const span = trace.getActiveSpan()?.spanContext();
  if (!span || !isSpanContextValid(span)) return undefined;
  return `00-${span.traceId}-${span.spanId}-${span.traceFlags.toString(16).padStart(2, "0")}`;
}
