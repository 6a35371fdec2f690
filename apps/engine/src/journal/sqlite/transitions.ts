import type { RunStatus } from "@stepgate/core";
import { isoTime } from "../clock.js";
import { plainText } from "../columns.js";
import type { Effects } from "../journal.js";
import type { Database } from "./database.js";

export const UNFINISHED = "('queued', 'running', 'waiting', 'interrupted')";

/** `tree` holds the run named by the first parameter, and all below it. */
export const WITH_TREE = `WITH RECURSIVE tree (id) AS (
  SELECT ? UNION ALL SELECT child.id FROM pipeline_runs child JOIN tree ON child.parent_run_id = tree.id)`;

/** How long a wait's notice is held back for an announcement on its way, or for another process that took it. */
export const NOTICE_DELAY_MS = 30_000;

/** Changes of state that reach beyond one row. An instance serves one operation, inside its transaction. */
export class Transitions {
  constructor(
    private readonly db: Database,
    private readonly now: number,
    readonly effects: Effects,
  ) {}

  wake(runId: string): void {
    const woken = this.db.run(
      "UPDATE pipeline_runs SET wake_at = 0 WHERE id = ? AND status IN ('running', 'waiting')",
      runId,
    );
    if (woken) this.effects.woken.push(runId);
  }

  expireWaits(runId: string): void {
    this.closeWaits(runId, "expired", "expires_at <= ?", isoTime(this.now));
  }

  closeWaits(runId: string, status: "settled" | "expired" | "cancelled", condition = "1", ...values: string[]): void {
    const closed = this.db.run(
      `UPDATE waits SET status = ?, closed_at = ?, notice_at = ? + (1 - announced) * ${NOTICE_DELAY_MS}
       WHERE run_id = ? AND status = 'open' AND ${condition}`,
      status,
      isoTime(this.now),
      this.now,
      runId,
      ...values,
    );
    if (closed) this.effects.closedWaits.push(runId);
  }

  withdraw(runId: string, step: string, as: "expired" | "cancelled", reason: string): void {
    this.closeWaits(runId, as, "step = ?", step);
    const children = this.db.all<{ id: string }>(
      "SELECT id FROM pipeline_runs WHERE parent_run_id = ? AND parent_step = ?",
      runId,
      step,
    );
    for (const { id } of children) this.cancel(id, reason);
  }

  cancel(runId: string, reason: string): void {
    const run = this.db.get<{ owner: string | null }>(
      `SELECT owner FROM pipeline_runs WHERE id = ? AND status IN ${UNFINISHED}`,
      runId,
    );
    if (!run) return;
    this.end(runId, "cancelled", reason, null);
    this.effects.cancelled.push(runId);
    // An owner keeps the turn until it has stopped its step.
    if (run.owner === null) this.release(runId, null, false);
  }

  end(runId: string, status: RunStatus, reason: string, finalStep: string | null): void {
    const interrupted = status === "interrupted";
    const run = this.db.get<{ parent_run_id: string | null }>(
      "UPDATE pipeline_runs SET status = ?, reason = ?, final_step = ?, completed_at = ?, wake_at = NULL WHERE id = ? RETURNING parent_run_id",
      status,
      plainText(reason),
      finalStep,
      interrupted ? null : isoTime(this.now),
      runId,
    );
    if (run?.parent_run_id) this.wake(run.parent_run_id);
    // A run that reached its end by itself has nothing open.
    if (interrupted || status === "completed") return;
    this.db.run(`UPDATE pipeline_steps SET status = 'cancelled' WHERE run_id = ? AND status IN ${UNFINISHED}`, runId);
    this.closeWaits(runId, "cancelled");
    for (const { id } of this.db.all<{ id: string }>("SELECT id FROM pipeline_runs WHERE parent_run_id = ?", runId)) {
      this.cancel(id, `The parent run ${runId} ended as ${status}.`);
    }
  }

  release(runId: string, wakeAt: number | null, cutOff: boolean): void {
    const run = this.db.get<{ status: string; wake_at: number | null; turn: string | null; cut_off_at: number | null }>(
      "SELECT status, wake_at, turn, cut_off_at FROM pipeline_runs WHERE id = ?",
      runId,
    );
    if (!run) return;
    if (run.status !== "running") {
      // A run that was cut off after its verdict may still owe notifications.
      const owed = cutOff && run.status !== "cancelled" ? wakeAt : null;
      this.db.run("UPDATE pipeline_runs SET owner = NULL, wake_at = ? WHERE id = ?", owed, runId);
      if (run.turn !== null && run.status !== "interrupted") this.#passTurn(runId, run.turn);
      return;
    }
    const wake = run.wake_at ?? wakeAt;
    this.db.run(
      "UPDATE pipeline_runs SET owner = NULL, status = 'waiting', wake_at = ?, cut_off_at = ? WHERE id = ?",
      wake,
      cutOff ? this.now : run.cut_off_at,
      runId,
    );
    if (wake !== null && wake <= this.now) this.effects.woken.push(runId);
  }

  /** The oldest run with a key holds its turn. */
  turnHolder(turn: string): string | undefined {
    return this.db.get<{ id: string }>("SELECT id FROM pipeline_runs WHERE turn = ? ORDER BY sequence LIMIT 1", turn)
      ?.id;
  }

  #passTurn(runId: string, turn: string): void {
    this.db.run("UPDATE pipeline_runs SET turn = NULL WHERE id = ?", runId);
    const next = this.turnHolder(turn);
    if (
      next &&
      this.db.run("UPDATE pipeline_runs SET wake_at = 0 WHERE id = ? AND status = 'queued' AND wake_at IS NULL", next)
    ) {
      this.effects.woken.push(next);
    }
  }
}
