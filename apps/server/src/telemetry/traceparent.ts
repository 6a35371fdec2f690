import { isSpanContextValid, type SpanContext } from "@opentelemetry/api";

/** The sender's span, from a W3C `traceparent`. Versions after 00 may add fields, and ff is not a version. */
export function parseTraceparent(header: string): SpanContext | undefined {
  const [, version, traceId = "", spanId = "", flags = "", more] =
    /^(?!ff)([\da-f]{2})-([\da-f]{32})-([\da-f]{16})-([\da-f]{2})(-.*)?$/.exec(header.trim()) ?? [];
  const span = { traceId, spanId, traceFlags: Number.parseInt(flags, 16), isRemote: true };
  return isSpanContextValid(span) && !(version === "00" && more) ? span : undefined;
}
