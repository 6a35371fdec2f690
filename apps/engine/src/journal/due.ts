import { earliest } from "./clock.js";
import type { Due, DueFilter } from "./commands.js";
import { type Columns, type Query, query } from "./dialect.js";

// What a sweep asks the journal. These only find candidates: the rule for a claim decides.

const BATCH = 1000;
/** The first column of the index `runs_to_wake`. */
const IS_FRESH = "CASE WHEN status = 'queued' AND parent_run_id IS NULL THEN 1 ELSE 0 END";

export function dueQueries(me: string, { attendedOnly, skipDefinitions }: DueFilter, now: number): Query[] {
  const unattended = attendedOnly ? "" : " OR NOT EXISTS (SELECT 1 FROM owners WHERE owners.id = attendant)";
  const takeable = (condition: string, limit: number, ...values: number[]): Query =>
    query(
      `SELECT id, wake_at FROM pipeline_runs WHERE wake_at IS NOT NULL AND owner IS NULL AND (attendant = ?${unattended})
         AND definition_hash NOT IN ? AND ${IS_FRESH} = ${condition} ORDER BY wake_at, sequence LIMIT ${limit}`,
      me,
      skipDefinitions,
      ...values,
    );
  return [
    takeable("0 AND wake_at <= ?", BATCH, now),
    takeable("1", BATCH),
    takeable("0 AND wake_at > ?", 1, now),
    query("SELECT id FROM pipeline_runs WHERE owner = ?", me),
    query("SELECT notice_at FROM waits WHERE notice_at <= ? LIMIT 1", now),
    query("SELECT notice_at FROM waits WHERE notice_at > ? ORDER BY notice_at LIMIT 1", now),
    query("SELECT notice_at FROM ledgers WHERE notice_at IS NOT NULL ORDER BY notice_at LIMIT 1"),
  ];
}

export function readDue(results: readonly Columns[][], now: number): Due {
  const [begun = [], fresh = [], [next] = [], owned = [], notices = [], [nextNotice] = [], [ledger] = []] = results;
  const hasLedgerNotices = ledger !== undefined && Number(ledger.notice_at) <= now;
  const times = [next?.wake_at, nextNotice?.notice_at, hasLedgerNotices ? undefined : ledger?.notice_at];
  const listed = (rows: Columns[], urgent: boolean): Due["runs"] => rows.map(({ id }) => ({ id: String(id), urgent }));
  return {
    runs: [...listed(begun, true), ...listed(fresh, false)],
    owned: owned.map(({ id }) => String(id)),
    nextWakeAt: earliest(times as (number | undefined)[]) ?? null,
    hasWaitNotices: notices.length > 0,
    hasLedgerNotices,
  };
}
