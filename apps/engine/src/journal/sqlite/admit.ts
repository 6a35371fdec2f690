import { isoTime } from "../clock.js";
import { plainText } from "../columns.js";
import type { CreateRequest, CreateResult, EventIdentity } from "../journal.js";
import type { Database } from "./database.js";
import { type Transitions, UNFINISHED } from "./transitions.js";
import { insertRun, saveStep } from "./writes.js";

/** Stores a new top-level run, unless it is a duplicate or the queue is full. */
export function admit(
  db: Database,
  change: Transitions,
  ownerId: string,
  request: CreateRequest,
  now: number,
): CreateResult {
  const { run, identity } = request;
  const original = identity && findOriginal(db, identity, now);
  if (original) return { outcome: "duplicate", by: original };

  const turn = plainText(run.turn);
  const holder = turn === null ? undefined : change.turnHolder(turn);
  const claimed = request.claim && holder === undefined;
  if (!claimed && countQueued(db) >= request.maxQueued) return { outcome: "full" };

  insertRun(db, request, {
    owner: claimed ? ownerId : null,
    attendant: request.attend ? ownerId : null,
    wakeAt: claimed || holder ? null : now,
    identity,
  });
  for (const step of request.steps ?? []) {
    saveStep(db, run.id, step);
    db.run(
      "INSERT INTO artifacts SELECT ?, step, name, text FROM artifacts WHERE run_id = ? AND step = ?",
      run.id,
      run.rerun_of,
      step.name,
    );
  }
  if (holder) return { outcome: "blocked", by: holder };
  return claimed ? { outcome: "claimed", lease: { runId: run.id, epoch: 1 } } : { outcome: "queued" };
}

function findOriginal(
  db: Database,
  { key, mark, windowMs, outlivesCancel }: EventIdentity,
  now: number,
): string | undefined {
  if (windowMs === null) return undefined;
  const since = isoTime(Math.max(0, now - windowMs));
  const stored = db.get<{ id: string }>(
    `SELECT id FROM pipeline_runs INDEXED BY runs_by_identity WHERE identity_key = ? AND (? OR status != 'cancelled')
       AND (status IN ${UNFINISHED} OR triggered_at > ? OR identity_mark = ?) ORDER BY sequence DESC LIMIT 1`,
    key,
    Number(outlivesCancel ?? false),
    since,
    plainText(mark),
  );
  const pruned =
    "SELECT run_id AS id FROM pruned_events WHERE identity_key = ? AND (triggered_at > ? OR identity_mark = ?)";
  return (stored ?? db.get<{ id: string }>(pruned, key, since, plainText(mark)))?.id;
}

function countQueued(db: Database): number {
  return db.get<{ count: number }>("SELECT count(*) AS count FROM pipeline_runs WHERE status = 'queued'")?.count ?? 0;
}
