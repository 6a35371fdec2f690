import { timeoutError, toStepgateError, untilAborted } from "@stepgate/core/host";
import type { NotificationRow } from "../backend/rows.js";
import { LOG_CHANNEL } from "../executors/log-channel.js";
import { type NotificationDefinition, stepAt } from "../loading/definition.js";
import { loadArtifacts } from "./load-artifacts.js";
import { createRunContext, stepLogger } from "./run-context.js";
import type { Session } from "./session.js";

const TRIES = 3;
const PAUSE_MS = 2_000;
const LONGEST_PAUSE_MS = 30_000;
const SEND_TIMEOUT_SECONDS = 120;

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
