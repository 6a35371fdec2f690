import { type ChildRunRequest, type JsonObject, type JsonValue, type RunContext, StepgateError } from "@stepgate/core";
import { z } from "zod";

export const overridesSchema = z
  .object({
    summary: z.string().describe("Replaces the summary."),
    severity: z.string().describe("Replaces the severity."),
    team: z.string().describe("Replaces the team, which approvals go to and costs count towards."),
    source: z.string().describe('Replaces the source, which is otherwise "sub-pipeline".'),
    labels: z.record(z.string(), z.string()).describe("Added to the parent's labels, key by key."),
    metadata: z.record(z.string(), z.unknown()).describe("Added to the parent's metadata, key by key."),
    raw: z.unknown().describe("Replaces the payload as it arrived."),
    received_at: z.string().describe("Replaces the time of arrival."),
  })
  .partial();

type ChildEvent = NonNullable<ChildRunRequest["event"]>;

/** The parts of the parent's event that differ in the child's. */
export function childEvent(overrides: z.output<typeof overridesSchema>, context: RunContext): ChildEvent {
  const { source, labels, metadata, raw, received_at } = overrides;
  const event: { -readonly [Key in keyof ChildEvent]: ChildEvent[Key] } = {
    source: (source && context.render(source)) || "sub-pipeline",
  };
  for (const key of ["summary", "severity", "team"] as const) {
    const template = overrides[key];
    if (template !== undefined) event[key] = context.render(template) || null;
  }
  if (labels) {
    const rendered = Object.entries(labels).map(([name, template]) => [name, context.render(template)]);
    event.labels = { ...context.event.labels, ...Object.fromEntries(rendered) };
  }
  if (metadata) event.metadata = { ...context.event.metadata, ...(context.renderValue(metadata) as JsonObject) };
  if (raw !== undefined) event.raw = context.renderValue(raw) as JsonValue;
  if (received_at !== undefined) event.received_at = toTimestamp(context.render(received_at));
  return event;
}

function toTimestamp(text: string): string {
  if (/^\d{4}-\d\d-\d\d/.test(text) && !Number.isNaN(Date.parse(text))) return new Date(text).toISOString();
  const message = `context.received_at must be a time such as 2026-01-31T09:00:00Z, but it is ${JSON.stringify(text)}.`;
  throw new StepgateError(message, { code: "bad_config" });
}
