import {
  RUN_FIXED_COLUMNS,
  RUN_STATE_COLUMNS,
  STEP_COLUMNS,
  UNFINISHED,
  WAIT_COLUMNS,
  WAIT_STATE_COLUMNS,
} from "./columns.js";

const NUMBERS =
  /^(position|branch|epoch|resumed|stopping|awaits_events|announced|\w+_(ms|confidence|tokens|usd)|(wake|cut_off|notice)_at)$/;
const slot = (column: string): string => (NUMBERS.test(column) ? "#" : "?");
const insert = (table: string, columns: readonly string[]): string =>
  `INSERT INTO ${table} (${columns}) VALUES (${columns.map(slot)})`;
const update = (table: string, columns: readonly string[], key: string): string =>
  `UPDATE ${table} SET ${columns.map((column) => `${column} = ${slot(column)}`)} FROM rows WHERE ${key} = ?`;
const replace = (key: string, columns: readonly string[]): string =>
  `ON CONFLICT (${key}) DO UPDATE SET ${columns.map((column) => `${column} = excluded.${column}`)}`;
/** A mark on a run counts for each of its steps. */
const IS_MARKED = `CASE WHEN EXISTS (SELECT 1 FROM feedback WHERE feedback.run_id = markable_steps.run_id
  AND feedback.step IN ('', markable_steps.step)) THEN 1 ELSE 0 END`;

/** Every way in which the tables change. A batch runs them in this order. */
export const STATEMENTS = {
  saveOwner: `INSERT INTO owners VALUES (?, ?, #, ?, #, #) ${replace("id", ["heartbeat_at"])}
    WHERE abs(excluded.heartbeat_at - owners.heartbeat_at) > 100`,
  deleteOwner: "DELETE FROM owners USING rows WHERE id = ?",
  takeLock: "INSERT INTO locks VALUES (?, ?) ON CONFLICT DO NOTHING",
  replaceLock: `INSERT INTO locks VALUES (?, ?) ${replace("name", ["owner"])}`,
  deleteLocks: "DELETE FROM locks USING rows WHERE owner = ?",

  insertDefinition: "INSERT INTO definitions VALUES (?, ?) ON CONFLICT DO NOTHING",
  insertPart: "INSERT INTO event_parts VALUES (?, ?)",
  usePart: "INSERT INTO run_parts VALUES (?, ?)",
  insertRun: insert("pipeline_runs", [...RUN_STATE_COLUMNS, ...RUN_FIXED_COLUMNS]),
  updateRun: update("pipeline_runs", RUN_STATE_COLUMNS, "id"),
  insertRunLabel:
    "INSERT INTO run_labels SELECT sequence, ?, triggered_at FROM pipeline_runs, rows WHERE id = ? ON CONFLICT DO NOTHING",
  insertRunText:
    "INSERT INTO run_texts SELECT sequence, ? FROM pipeline_runs, rows WHERE id = ? ON CONFLICT DO NOTHING",
  markIndexed: "DELETE FROM runs_to_index USING rows WHERE sequence = CAST(# AS bigint)",
  addSpend: `UPDATE pipeline_runs SET total_tokens = total_tokens + #,
    total_cost_usd = coalesce(total_cost_usd + #, total_cost_usd, #) FROM rows WHERE id = ?`,
  saveStep: `${insert("pipeline_steps", ["run_id", ...STEP_COLUMNS])} ${replace("run_id, name", STEP_COLUMNS.slice(4))}`,
  cancelSteps: `UPDATE pipeline_steps SET status = 'cancelled' FROM rows WHERE run_id = ? AND status IN ${UNFINISHED}`,
  insertWait: insert("waits", [...WAIT_COLUMNS, "notice_at"]),
  updateWait: update("waits", WAIT_STATE_COLUMNS, "token"),
  saveMemo: `INSERT INTO memos VALUES (?, ?, ?) ${replace("run_id, md5(key)", ["value"])}`,
  saveArtifact: `INSERT INTO artifacts VALUES (?, ?, ?, ?) ${replace("run_id, step, md5(name)", ["text"])}`,
  copyArtifacts:
    "INSERT INTO artifacts SELECT ?, step, name, text FROM artifacts, rows WHERE run_id = ? AND step = ? ORDER BY rowid",
  saveNotification: `INSERT INTO notifications VALUES (?, #, ?) ${replace("run_id, sequence", ["body"])}`,
  noteChange: "INSERT INTO changes (run_id, name, epoch) VALUES (?, ?, #)",
  appendLog: "INSERT INTO run_log (run_id, body) VALUES (?, ?)",
  deleteFeedback: "DELETE FROM feedback USING rows WHERE run_id = ? AND step = ?",
  insertFeedback: "INSERT INTO feedback VALUES (?, ?, ?)",
  deleteLabel: "DELETE FROM labels USING rows WHERE run_id = ? AND step = ?",
  saveLabel: `INSERT INTO labels VALUES (?, ?, ?, ?, ?, #, #, #) ${replace("run_id, step", ["label", "rank"])}
    WHERE excluded.rank >= labels.rank`,
  saveLedger: `INSERT INTO ledgers VALUES (?, ?, #, ?) ${replace("name", ["notice_at", "body"])}`,

  markCounted: "UPDATE pipeline_runs SET counted = 1 FROM rows WHERE id = ?",
  saveTotals: `INSERT INTO daily_totals VALUES (?, ?, ?, ?) ${replace("id", ["body"])}`,
  insertMarkable: "INSERT INTO markable_steps VALUES (?, ?, ?, ?, ?, ?, 0)",
  noteMarks: `UPDATE markable_steps SET is_marked = 1 - is_marked FROM rows WHERE run_id = ? AND is_marked <> ${IS_MARKED}`,

  savePause: `INSERT INTO pauses VALUES (?, ?, #, ?) ${replace("id", ["ends_at"])}`,
  deletePause: "DELETE FROM pauses USING rows WHERE id = ?",
  holdRun: "INSERT INTO held_runs VALUES (?, ?) ON CONFLICT DO NOTHING",
  freeRun: "DELETE FROM held_runs USING rows WHERE pause = ? AND run_id = ?",
  deleteUse: "DELETE FROM guard_uses USING rows WHERE name = ? AND call_id = ?",
  forgetUses: "DELETE FROM guard_uses USING rows WHERE used_at < #",
  insertUse: "INSERT INTO guard_uses VALUES (?, ?, #)",
  trimInbox: "DELETE FROM inbox USING rows WHERE received_at < ?",
  appendInbox: "INSERT INTO inbox (received_at, body) VALUES (?, ?)",

  appendAudit: "INSERT INTO audit (at, actor, action, via, run_id, pipeline, detail) VALUES (?, ?, ?, ?, ?, ?, ?)",
  deleteAudit: "DELETE FROM audit USING rows WHERE sequence = CAST(# AS bigint)",
  deleteSession: "DELETE FROM sessions USING rows WHERE hash = ?",
  forgetSessions: "DELETE FROM sessions USING rows WHERE expires_at <= ?",
  insertSession: "INSERT INTO sessions VALUES (?, ?, ?)",

  keepEvent: `INSERT INTO seen_events VALUES (?, ?, ?, ?) ${replace("identity_key", ["identity_mark", "run_id", "triggered_at"])}
    WHERE excluded.triggered_at >= seen_events.triggered_at`,
  forgetEvents: "DELETE FROM seen_events USING rows WHERE identity_mark IS NULL AND triggered_at < ?",
  deleteUnusedParts: "DELETE FROM event_parts WHERE NOT EXISTS (SELECT 1 FROM run_parts WHERE hash = event_parts.hash)",
  deleteRunLabels: "DELETE FROM run_labels USING rows WHERE sequence = CAST(# AS bigint)",
  deleteRunText: "DELETE FROM run_texts USING rows WHERE sequence = CAST(# AS bigint)",
  deleteRun: "DELETE FROM pipeline_runs USING rows WHERE id = ?",
} as const;

/** What goes with a run. Labels stay, so that calibration outlives the retention period. */
export const DELETE_WITH_RUN: readonly string[] = [
  "pipeline_steps",
  "memos",
  "artifacts",
  "notifications",
  "run_log",
  "changes",
  "run_parts",
  "waits",
  "feedback",
  "markable_steps",
].map((table) => `DELETE FROM ${table} USING rows WHERE run_id = ?`);
