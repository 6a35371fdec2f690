import type { EventOptions } from "../api/options.js";
import type { Runtime } from "../worker/runtime.js";

/** Tells the tracer which runs a request with a `traceparent` started. */
export function linkRuns(
  { services: { tracer } }: Runtime,
  headers: EventOptions["headers"],
  runIds: readonly string[],
): void {
  if (!tracer?.linkRun) return;
  const traceparent = Object.entries(headers ?? {}).find(([name]) => name.toLowerCase() === "traceparent")?.[1];
  if (traceparent === undefined) return;
  for (const runId of runIds) tracer.linkRun(runId, String(traceparent));
}
