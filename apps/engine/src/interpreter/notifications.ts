import type { JsonObject, RunStatus } from "@stepgate/core";
import { isRecord, timeoutError, toStepgateError, untilAborted } from "@stepgate/core/host";
import type { Write } from "../backend/journal.js";
import type { NotificationRow, StepRow } from "../backend/rows.js";
import { LOG_CHANNEL } from "../executors/log-channel.js";
import { type NotificationDefinition, type StepDefinition, stepAt } from "../loading/definition.js";
import { createRunContext, loadArtifacts, stepLogger } from "./run-context.js";
import type { Session } from "./session.js";
import type { StepRun } from "./step-run.js";

/** The channel that carries `on_failure.webhook`. */
export const FAILURE_CHANNEL = "webhook";
const FAILURE_KEY = "on_failure";
const TRIES = 3;
const PAUSE_MS = 2_000;
const LONGEST_PAUSE_MS = 30_000;
const SEND_TIMEOUT_SECONDS = 120;

export interface Ending {
  readonly status: RunStatus;
  readonly reason: string;
  /** The step that decided it, or the last that ran. */
  readonly row: StepRow | undefined;
  readonly on_abort?: string;
}

/** The notifications that an ending fires, to be stored with it. */
export function queueNotifications(session: Session, ending: Ending): Write[] {
  const { notifications } = session.definition;
  const key = keysFor(ending).find((candidate) => Object.hasOwn(notifications, candidate));
  if (key === undefined) return [];
  const variables = endingVariables(ending);
  return (notifications[key] ?? []).map(({ channel }, entry) =>
    pending({
      sequence: session.history.notifications.length + entry,
      key,
      entry,
      step: ending.row?.name ?? null,
      channel,
      variables,
    }),
  );
}

export function queueFailureWebhook(
  { session, row }: StepRun,
  definition: StepDefinition,
  status: string,
  item: JsonObject | undefined,
): Write[] {
  if (!definition.on_failure.webhook) return [];
  const variables = { ...item, step_failure: { step: row.name, summary: row.error ?? "", status } };
  const sequence = session.history.notifications.length;
  return [
    pending({
      sequence,
      key: FAILURE_KEY,
      entry: row.position,
      branch: row.branch ?? -1,
      step: row.name,
      channel: FAILURE_CHANNEL,
      variables,
    }),
  ];
}

function pending(row: Omit<NotificationRow, "status" | "attempts" | "error">): Write {
  return { kind: "notification", notification: { ...row, status: "pending", attempts: 0, error: null } };
}

function keysFor({ status, on_abort = "notify" }: Ending): string[] {
  if (status === "aborted") return [on_abort];
  if (status === "escalated") return ["escalate"];
  return status === "failed" || status === "interrupted" ? [status, "escalate"] : [status];
}

export const ENDING_VARIABLES: readonly string[] = Object.keys(
  endingVariables({ status: "completed", reason: "", row: undefined }),
);

function endingVariables({ status, reason, row }: Ending): JsonObject {
  const report = row?.trust_report;
  const reasoning = row?.output?.reasoning;
  const usesTrust = report?.verifier ?? report?.grounding ?? report?.calibration ?? report?.checks;
  return {
    run_status: status,
    run_reason: reason,
    step_summary: row?.output?.summary ?? row?.error ?? reason,
    proceed_reason: row?.output?.proceed_reason ?? "",
    escalation_reason: report && !report.passed ? "low_confidence" : status,
    confidence: report?.effective ?? null,
    confidence_threshold: report?.threshold ?? null,
    combined_trust: report?.trust ?? null,
    grounding_score: report?.grounding?.score ?? null,
    failed_checks: (report?.checks ?? []).filter(({ passed }) => !passed).map(({ name }) => name),
    gate_policy: usesTrust ? "trust_vector" : "legacy_confidence",
    contradicts: isRecord(reasoning) ? ((reasoning.contradicts as string | undefined) ?? "") : "",
  };
}

/** Sends what is stored and not yet sent, in order. A failure is recorded, and changes nothing else. */
export async function deliverPending(session: Session, ofStep?: string): Promise<void> {
  for (const row of session.history.notifications) {
    if (row.status !== "pending" || (ofStep !== undefined && row.step !== ofStep)) continue;
    await session.saved();
    const notification = { ...row, ...(await deliver(session, row)) };
    session.write({ kind: "notification", notification });
    if (notification.error !== null)
      stepLogger(session, row.step).error(
        `The "${row.key}" notification to ${row.channel} failed: ${notification.error}`,
      );
  }
}

async function deliver(
  session: Session,
  row: NotificationRow,
): Promise<Pick<NotificationRow, "status" | "attempts" | "error">> {
  const muted = session.run.stage === "testing" && row.channel !== LOG_CHANNEL;
  for (let attempts = 1; ; attempts += 1) {
    try {
      await send(session, row, attempts, muted);
      return { status: muted ? "muted" : "sent", attempts, error: null };
    } catch (thrown) {
      await session.saved();
      const error = session.services.variables.secrets.maskError(toStepgateError(thrown));
      if (attempts === TRIES || error.kind !== "retryable") return { status: "failed", attempts, error: error.message };
      await pause(session, Math.min(LONGEST_PAUSE_MS, Math.max(PAUSE_MS, (error.retryAfterSeconds ?? 0) * 1000)));
    }
  }
}

async function send(session: Session, row: NotificationRow, attempt: number, muted: boolean): Promise<void> {
  const { definition, services } = session;
  const failed = row.branch === undefined ? undefined : stepAt(definition, row.entry, row.branch);
  const entry = failed
    ? { channel: row.channel, template: "", config: failed.on_failure.webhook ?? {} }
    : (definition.notifications[row.key]?.[row.entry] as NotificationDefinition);
  const reads = (failed ?? definition).reads_artifacts;
  const locals = { ...row.variables, ...(reads && (await loadArtifacts(session, reads))) };

  const controller = new AbortController();
  const context = createRunContext(session, {
    step: row.step,
    keyParts: ["notification", String(row.sequence), "send"],
    attempt,
    locals,
    controller,
    logFields: { notification: row.key },
  });
  if (muted) {
    const payload =
      entry.template.trim() === "" ? JSON.stringify(context.renderValue(entry.config.payload ?? {})) : undefined;
    context.logger.warn(
      `Not sent to ${row.channel}, because the run is in testing: ${payload ?? context.render(entry.template).trim()}`,
    );
    return;
  }
  const { part, config } = await services.parts.channel(entry.channel, entry.config);
  await session.saved();
  const forget = session.onStop((reason) => controller.abort(reason));
  const disarm = services.clock.at(session.now() + SEND_TIMEOUT_SECONDS * 1000, () =>
    controller.abort(timeoutError(SEND_TIMEOUT_SECONDS)),
  );
  try {
    await untilAborted(part.send({ template: entry.template, config }, context), controller.signal);
  } finally {
    forget();
    disarm();
  }
}

function pause(session: Session, delayMs: number): Promise<void> {
  return new Promise((resolve) => {
    const disarm = session.services.clock.at(session.now() + delayMs, () => {
      forget();
      resolve();
    });
    const forget = session.onStop(disarm);
  });
}
