import { earliest } from "../clock.js";
import type { Due, DueFilter } from "../journal.js";
import type { Database } from "./database.js";

const BATCH = 1000;
/** The first column of the index `runs_to_wake`. */
const IS_FRESH = "(status = 'queued' AND parent_run_id IS NULL)";

/** The condition under which a process, whose id is the parameter, may take a run. */
export function attendance(attendedOnly: boolean): string {
  return attendedOnly
    ? "attendant = ?"
    : "(attendant IS NULL OR attendant = ? OR attendant NOT IN (SELECT id FROM owners))";
}

export function findDue(db: Database, ownerId: string, filter: DueFilter, now: number): Due {
  const takeable = `FROM pipeline_runs INDEXED BY runs_to_wake WHERE wake_at IS NOT NULL AND owner IS NULL AND ${attendance(filter.attendedOnly)}
    AND definition_hash NOT IN (SELECT value FROM json_each(?)) AND ${IS_FRESH} = ?`;
  const skipped = JSON.stringify(filter.skipDefinitions);
  const ready = (urgent: boolean): Due["runs"] =>
    db
      .all<{ id: string }>(
        `SELECT id ${takeable} AND wake_at <= ? ORDER BY wake_at LIMIT ${BATCH}`,
        ownerId,
        skipped,
        Number(!urgent),
        now,
      )
      .map(({ id }) => ({ id, urgent }));
  const next = db.get<{ wake_at: number }>(
    `SELECT wake_at ${takeable} AND wake_at > ? ORDER BY wake_at LIMIT 1`,
    ownerId,
    skipped,
    0,
    now,
  );
  const owned = db.all<{ id: string; epoch: number; status: string; wake_at: number | null }>(
    "SELECT id, epoch, status, wake_at FROM pipeline_runs WHERE owner = ?",
    ownerId,
  );
  const notice = db.get<{ at: number | null }>("SELECT min(notice_at) AS at FROM waits WHERE notice_at > ?", now);
  return {
    runs: [...ready(true), ...ready(false)],
    owned: owned.map((run) => ({
      runId: run.id,
      epoch: run.epoch,
      cancelled: run.status === "cancelled",
      signalled: run.wake_at !== null,
    })),
    nextWakeAt: earliest([next?.wake_at, notice?.at ?? undefined]) ?? null,
    hasWaitNotices: db.get("SELECT 1 FROM waits WHERE notice_at <= ? LIMIT 1", now) !== undefined,
  };
}
