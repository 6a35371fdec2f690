import type { StepgateError } from "@stepgate/core";
import { queueNotifications } from "../interpreter/notifications/queue.js";
import type { Session } from "../interpreter/session/session.js";
import { toRunSummary } from "../interpreter/session/to-records.js";
import type { Write } from "../journal/commands.js";
import { hasEnded, type StepRow } from "../journal/rows.js";

/** What begins something, or rests on a row that could not be stored. */
const DROPPED_AFTER_LIMIT: ReadonlySet<Write["kind"]> = new Set(["end", "child", "wait"]);

/**
 * Stores what a failed session had finished, so that it is not done again, and gives the run up. A change that can
 * never be stored fails the run. If this throws, calling it again goes on where it was.
 */
export async function salvage(session: Session): Promise<void> {
  const { unsaved, lifecycle } = session;
  const kept = (): Write[] => unsaved[0]?.filter(isWorthSaving) ?? [];
  let limit = lifecycle.failure?.kind === "broken" ? asLimit(lifecycle.failure.error) : undefined;
  while (!limit && unsaved.length > 0) {
    limit = await tryToRecord(session, kept());
    if (!limit) unsaved.shift();
  }
  if (limit) await failRun(session, limit);
  await tryToRecord(session, [{ kind: "release", wakeAt: session.now(), cutOff: true }]);
}

async function failRun(session: Session, { message }: StepgateError): Promise<void> {
  const { unsaved, services, run } = session;
  const reason = services.variables.secrets.maskText(message);
  const unstorable = new Map<string, StepRow>();
  for (const [at, change] of unsaved.entries()) {
    if (change.some((write) => DROPPED_AFTER_LIMIT.has(write.kind) || (write.kind === "step" && write.step.joined)))
      continue;
    const writes = change.filter(isWorthSaving);
    const refused = await tryToRecord(session, writes);
    if (!refused) unsaved[at] = [];
    for (const write of writes) {
      if (write.kind !== "step") continue;
      if (refused) unstorable.set(write.step.name, withoutData(write.step, reason));
      else unstorable.delete(write.step.name);
    }
  }
  const stored = await services.journal.getRun(run.id);
  if (stored && !hasEnded(stored.status)) {
    const rows = [...unstorable.values()].map((step): Write => ({ kind: "step", step }));
    const notifications = queueNotifications(session, { status: "failed", reason, row: undefined });
    const end: Write = { kind: "end", status: "failed", reason, finalStep: null };
    if (await tryToRecord(session, [...rows, ...notifications, end])) await tryToRecord(session, [end]);
  }
  const ended = await services.journal.getRun(run.id);
  if (ended) services.emit(() => ({ type: "run", run_id: run.id, run: toRunSummary(ended) }));
}

/** Gives the error if the writes can never be stored. The session's own lease object is refused after one failure. */
async function tryToRecord(session: Session, writes: readonly Write[]): Promise<StepgateError | undefined> {
  const { journal, act } = session.services;
  if (writes.length === 0) return undefined;
  try {
    act(await journal.record({ ...session.lease }, writes, session.now()));
    session.publish(writes);
  } catch (error) {
    if ((error as StepgateError).code !== "lease_lost" && !asLimit(error)) throw error;
    return asLimit(error);
  }
  return undefined;
}

export function asLimit(error: unknown): StepgateError | undefined {
  return (error as StepgateError).code === "limit" ? (error as StepgateError) : undefined;
}

/** What had finished or been vetoed, and not what was about to begin. */
function isWorthSaving(write: Write): boolean {
  if (write.kind !== "step") return write.kind !== "release";
  const { status, call } = write.step;
  return status !== "running" || call === undefined || call.veto !== undefined;
}

/** Its verdict and any veto stay, so that a parent still finds a "no". */
function withoutData({ output, prompt, raw_response, artifacts, masks, ...row }: StepRow, error: string): StepRow {
  return { ...row, status: row.status === "completed" ? "failed" : row.status, error, error_code: "limit" };
}
