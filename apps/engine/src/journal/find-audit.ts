import type { AuditEntry } from "../api/audit.js";
import type { AuditFilter } from "../api/queries.js";
import type { TimeRange } from "./commands.js";
import { type Dialect, query } from "./dialect.js";
import type { Position } from "./find-runs.js";

export type StoredAuditFilter = Omit<AuditFilter, keyof TimeRange> & TimeRange;

/** The entries that match, the newest first, from just after `start`. A negative limit is none. */
export async function findAudit(dialect: Dialect, filter: StoredAuditFilter, start?: Position): Promise<AuditEntry[]> {
  const { run_id, actor, action, since = "", until = "~", limit = 50 } = filter;
  const from = start && start[0] <= until ? start : [until, Number.MAX_SAFE_INTEGER];
  const given = Object.entries({ run_id, actor, action }).filter(([, value]) => value !== undefined);
  // The first filter has the best index.
  const where = given.map(([column], at) => `${column}${at > 0 ? " || ''" : ""} = ?`).join(" AND ") || "at <> ''";
  const sql = `SELECT sequence, at, actor, action, via, run_id, pipeline, detail FROM audit
    WHERE ${where} AND (at, sequence) < (?, ?) AND at >= ? ORDER BY at DESC, sequence DESC LIMIT ?`;
  const most = limit < 0 ? Number.MAX_SAFE_INTEGER : Number(limit);
  const [rows = []] = await dialect.load([
    query(sql, ...given.map(([, value]) => String(value)), ...from, since, most),
  ]);
  return rows.map(
    ({ sequence, detail, ...row }) =>
      ({ id: String(sequence), ...row, detail: JSON.parse(String(detail)) }) as AuditEntry,
  );
}
