import type { PipelineEvent } from "@stepgate/core";
import type { Pipeline } from "../../definition/definition.js";
import { isoTime } from "../../journal/clock.js";
import type { LedgerNotice, NotificationRow } from "../../journal/rows.js";
import { send } from "../notifications/deliver.js";
import type { Services } from "../session/services.js";
import { Session } from "../session/session.js";
import { newRun } from "./new-run.js";

/** Tries one of a pipeline's notifications once, outside any run. Its channel gets a run that is never stored. */
export function sendNotice(
  services: Services,
  pipeline: Pipeline,
  step: string,
  { id, key, message, run_id, fired_at }: LedgerNotice,
  entry: number,
): Promise<void> {
  const definition = { ...pipeline.definition, inputs: undefined, concurrency_key: undefined };
  const event: PipelineEvent = {
    ...{ source: "stepgate", pipeline: definition.name, summary: message, received_at: isoTime(fired_at) },
    ...{ severity: null, labels: {}, metadata: {}, fingerprint: null, team: null, raw: null },
  };
  const { run } = newRun({ ...pipeline, definition }, event, services, { author: { actor: null, via: "code" } });
  const rows = { cursor: 0, steps: [], memos: new Map(), waits: [], children: [], notifications: [] };
  const lease = { runId: run_id ?? id, epoch: 0 };
  const claim = { ...rows, run: { ...run, id: lease.runId }, lease, cutOffAt: null, resumed: false };
  const options = { findChildRefusal: async () => undefined, isReplay: true };
  const variables = { summary: message, run_reason: message, step_summary: message };
  const channel = definition.notifications[key]?.[entry]?.channel ?? "";
  // The sequence makes the idempotency key, which must differ from those of the run's own notifications.
  const row: NotificationRow = {
    ...{ key, entry, channel, step, variables, sequence: fired_at + entry },
    ...{ status: "pending", attempts: 0, error: null },
  };
  return send(new Session({ ...services, tracer: undefined }, claim, definition, options), row, 1, false);
}
