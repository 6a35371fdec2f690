import { eventValue, plainText, STEP_COLUMNS, stepValues, WAIT_COLUMNS, waitValues } from "../columns.js";
import type { EventIdentity, NewRun, Write } from "../journal.js";
import type { LabelRow, NewLogEntry, StepRow } from "../rows.js";
import type { Database } from "./database.js";
import type { Transitions } from "./transitions.js";

const SAVE_STEP = `INSERT INTO pipeline_steps (run_id, ${STEP_COLUMNS}) VALUES (?${", ?".repeat(STEP_COLUMNS.length)})
  ON CONFLICT (run_id, name) DO UPDATE SET ${STEP_COLUMNS.slice(4).map((column) => `${column} = excluded.${column}`)}`;

export function applyWrite(db: Database, change: Transitions, runId: string, write: Write): void {
  switch (write.kind) {
    case "step":
      saveStep(db, runId, write.step);
      break;
    case "memo":
      db.run("INSERT OR REPLACE INTO memos VALUES (?, ?, ?)", runId, write.key, JSON.stringify(write.value));
      break;
    case "artifact": {
      const { step, name, text } = write.artifact;
      db.run(
        "INSERT OR REPLACE INTO artifacts VALUES (?, ?, ?, ?)",
        runId,
        step,
        plainText(name),
        JSON.stringify(text),
      );
      break;
    }
    case "wait":
      db.run(
        `INSERT INTO waits (${WAIT_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
        ...waitValues(write.wait),
      );
      break;
    case "child":
      insertChild(db, change, runId, write.child);
      break;
    case "notification":
      db.run(
        "INSERT OR REPLACE INTO notifications VALUES (?, ?, ?)",
        runId,
        write.notification.sequence,
        JSON.stringify(write.notification),
      );
      break;
    case "log":
      appendLog(db, runId, write.entry);
      break;
    case "label":
      saveLabel(db, write.label);
      break;
    case "spend":
      db.run(
        `UPDATE pipeline_runs SET total_tokens = total_tokens + ?, total_cost_usd = coalesce(total_cost_usd + ?, total_cost_usd, ?)
         WHERE id IN (SELECT value FROM json_each(?))`,
        write.tokens,
        write.costUsd,
        write.costUsd,
        JSON.stringify(write.runIds),
      );
      break;
    case "withdraw":
      change.withdraw(runId, write.step, write.as, write.reason);
      break;
    case "end":
      change.end(runId, write.status, write.reason, write.finalStep);
      break;
    case "release":
      change.release(runId, write.wakeAt, write.cutOff ?? false);
      break;
  }
}

export function saveStep(db: Database, runId: string, step: StepRow): void {
  db.run(SAVE_STEP, runId, ...stepValues(step));
}

export function appendLog(db: Database, runId: string, entry: NewLogEntry): void {
  db.run("INSERT INTO run_log (run_id, body) VALUES (?, ?)", runId, JSON.stringify(entry));
}

export function saveLabel(db: Database, row: LabelRow): void {
  db.run(
    `INSERT INTO labels VALUES (?, ?, ?, ?, ?, ?, ?, ?)
     ON CONFLICT (run_id, step) DO UPDATE SET label = excluded.label, rank = excluded.rank WHERE excluded.rank >= rank`,
    row.run_id,
    row.step,
    row.pipeline_name,
    row.subject,
    row.bucket,
    row.confidence,
    row.label,
    row.rank,
  );
}

export interface Placement {
  readonly owner: string | null;
  readonly attendant: string | null;
  /** Null for a run that is owned, or queues for its turn. */
  readonly wakeAt: number | null;
  readonly identity?: EventIdentity;
}

export function insertRun(
  db: Database,
  { run, definition }: NewRun,
  { owner, attendant, wakeAt, identity }: Placement,
): void {
  if (!db.get("SELECT 1 FROM definitions WHERE hash = ?", run.definition_hash)) {
    db.run("INSERT INTO definitions VALUES (?, ?)", run.definition_hash, definition);
  }
  db.run(
    `INSERT INTO pipeline_runs (id, pipeline_name, status, owner, epoch, wake_at, attendant, turn, identity_key, identity_mark,
       source, team, stage, parent_run_id, parent_step, origin, ancestors, rerun_of, definition_hash, triggered_at, normalised_context)
     VALUES (?, ?, ?, ?, 1, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
    run.id,
    run.pipeline_name,
    owner === null ? "queued" : "running",
    owner,
    wakeAt,
    attendant,
    plainText(run.turn),
    identity?.key ?? null,
    plainText(identity?.mark),
    plainText(run.source),
    plainText(run.team),
    run.stage,
    run.parent_run_id,
    run.origin?.step ?? null,
    run.origin && JSON.stringify(run.origin),
    JSON.stringify(run.ancestors),
    run.rerun_of,
    run.definition_hash,
    run.triggered_at,
    eventValue(run),
  );
}

function insertChild(db: Database, change: Transitions, parentId: string, child: NewRun): void {
  const turn = plainText(child.run.turn);
  const blocked = turn !== null && change.turnHolder(turn) !== undefined;
  const parent = db.get<{ attendant: string | null }>("SELECT attendant FROM pipeline_runs WHERE id = ?", parentId);
  insertRun(db, child, { owner: null, attendant: parent?.attendant ?? null, wakeAt: blocked ? null : 0 });
  if (!blocked) change.effects.woken.push(child.run.id);
}
