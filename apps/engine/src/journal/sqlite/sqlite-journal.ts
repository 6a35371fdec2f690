import { type JsonValue, StepgateError } from "@stepgate/core";
import type { Feedback } from "../../api/records.js";
import { isoTime } from "../clock.js";
import { CHILD_COLUMNS, type Columns, readChild } from "../columns.js";
import {
  type CreateRequest,
  type CreateResult,
  type Due,
  type DueFilter,
  type Effects,
  type Journal,
  type Lease,
  noEffects,
  type StoredRun,
  type WaitChange,
  type Write,
} from "../journal.js";
import type { LabelRow, WaitRow } from "../rows.js";
import { admit } from "./admit.js";
import type { Database } from "./database.js";
import { attendance, findDue } from "./find-due.js";
import { Owners } from "./owners.js";
import { SqliteReader } from "./reader.js";
import { NOTICE_DELAY_MS, Transitions, UNFINISHED, WITH_TREE } from "./transitions.js";
import { appendLog, applyWrite, saveLabel } from "./writes.js";

const IN_LIST = "IN (SELECT value FROM json_each(?))";
/** Labels stay, so that calibration outlives the retention period. */
const PRUNED_TABLES = ["pipeline_steps", "memos", "artifacts", "notifications", "run_log", "waits", "feedback"];
/** A cancelled run makes no duplicates, unless it was to start only once. */
const KEEP_IDENTITY = `INSERT INTO pruned_events SELECT identity_key, identity_mark, id, triggered_at FROM pipeline_runs
  WHERE id = ? AND identity_key IS NOT NULL AND (status != 'cancelled' OR identity_mark = 'once')
  ON CONFLICT (identity_key) DO UPDATE SET identity_mark = excluded.identity_mark, run_id = excluded.run_id,
    triggered_at = excluded.triggered_at WHERE excluded.triggered_at >= triggered_at`;
/** The writer's own, or those of the children that it cancels. */
const ENDS_LEASES: ReadonlySet<Write["kind"]> = new Set(["release", "end", "withdraw"]);

export class SqliteJournal extends SqliteReader implements Journal {
  readonly #owners: Owners;
  /** Leases found good in this transaction, with no work since that could have ended one. */
  readonly #checked = new Set<Lease>();
  #checkedAt = 0;
  readonly #broken = new WeakMap<Lease, unknown>();

  constructor(db: Database) {
    super(db);
    this.#owners = new Owners(db);
  }

  create(request: CreateRequest, now: number): Promise<CreateResult> {
    return this.#take(now, (change) => admit(this.db, change, this.#owners.id, request, now));
  }

  claim(runId: string, attendedOnly: boolean, now: number): ReturnType<Journal["claim"]> {
    return this.#take(now, (change) => {
      const found = this.db.get<{ epoch: number; cut_off_at: number | null; resumed: number }>(
        `SELECT epoch, cut_off_at, resumed FROM pipeline_runs
         WHERE id = ? AND (owner = ? OR (owner IS NULL AND wake_at <= ? AND ${attendance(attendedOnly)}))`,
        runId,
        this.#owners.id,
        now,
        this.#owners.id,
      );
      if (!found) return undefined;
      this.db.run(
        `UPDATE pipeline_runs SET owner = ?, epoch = epoch + 1, wake_at = NULL, resumed = 0,
           status = CASE WHEN status IN ('queued', 'waiting') THEN 'running' ELSE status END WHERE id = ?`,
        this.#owners.id,
        runId,
      );
      change.expireWaits(runId);
      return {
        ...(this.storedRun(runId) as StoredRun),
        lease: { runId, epoch: found.epoch + 1 },
        cutOffAt: found.cut_off_at,
        resumed: found.resumed === 1,
        effects: change.effects,
      };
    });
  }

  record(lease: Lease, writes: readonly Write[], now: number): Promise<Effects> {
    const allowedAfterCancel = writes.every(({ kind }) => kind === "release" || kind === "spend");
    return this.#underLease(lease, allowedAfterCancel, now, (change) => {
      for (const write of writes) applyWrite(this.db, change, lease.runId, write);
      if (writes.some(({ kind }) => ENDS_LEASES.has(kind))) this.#checked.clear();
      return change.effects;
    });
  }

  refresh(lease: Lease, ids: readonly string[], now: number): ReturnType<Journal["refresh"]> {
    return this.#underLease(lease, false, now, (change) => {
      this.db.run("UPDATE pipeline_runs SET wake_at = NULL WHERE id = ? AND wake_at IS NOT NULL", lease.runId);
      change.expireWaits(lease.runId);
      const list = JSON.stringify(ids);
      const children = this.db
        .all<Columns>(`SELECT ${CHILD_COLUMNS} FROM pipeline_runs WHERE id ${IN_LIST}`, list)
        .map(readChild);
      return { waits: this.readWaits(`token ${IN_LIST}`, list), children, effects: change.effects };
    });
  }

  async due(filter: DueFilter, now: number): Promise<Due> {
    const dead = await this.db.read(() => this.#owners.findDead());
    if (dead.length > 0) await this.db.write(() => this.#owners.reapDead());
    return this.db.read(() => findDue(this.db, this.#owners.id, filter, now));
  }

  cancel(runId: string, reason: string, now: number): Promise<Effects> {
    return this.#change(now, (change) => {
      this.#owners.reapDead();
      change.cancel(runId, reason);
      return change.effects;
    });
  }

  resume(rootRunId: string, attend: boolean): Promise<Effects> {
    return this.#take(0, ({ effects }) => {
      this.#owners.reapDead();
      const me = this.#owners.id;
      // A live attendant would not hear of runs taken from it, so it keeps them.
      this.db.run(
        `${WITH_TREE} UPDATE pipeline_runs SET attendant = ? WHERE id IN tree AND owner IS NULL
           AND (attendant IS NULL OR attendant NOT IN (SELECT id FROM owners) OR status = 'interrupted')`,
        rootRunId,
        attend ? me : null,
      );
      const resumed = this.db.all<{ id: string }>(
        `${WITH_TREE} UPDATE pipeline_runs SET resumed = 1, wake_at = 0,
           reason = CASE WHEN status = 'interrupted' THEN NULL ELSE reason END,
           status = CASE WHEN status = 'interrupted' THEN iif(owner IS NULL, 'waiting', 'running') ELSE status END
         WHERE id IN tree AND (status = 'interrupted' OR (owner IS NULL AND (status IN ('running', 'waiting') OR wake_at IS NOT NULL)))
         RETURNING id`,
        rootRunId,
      );
      effects.woken.push(...resumed.map(({ id }) => id));
      return effects;
    });
  }

  settle(token: string, decide: (wait: WaitRow) => WaitChange, now: number): ReturnType<Journal["settle"]> {
    return this.#change(now, (change) => {
      const [wait] = this.readWaits("token = ?", token);
      if (!wait) return undefined;
      const overdue = wait.status === "open" && wait.expires_at !== null && wait.expires_at <= isoTime(now);
      const decided = wait.status === "open" && !overdue;
      if (overdue) change.expireWaits(wait.run_id);
      if (decided) {
        const { data = wait.data, settleWith, log } = decide(wait);
        this.db.run(
          "UPDATE waits SET data = ?, value = ? WHERE token = ?",
          JSON.stringify(data),
          JSON.stringify(settleWith ?? null),
          token,
        );
        appendLog(this.db, wait.run_id, log);
        if (settleWith !== undefined) change.closeWaits(wait.run_id, "settled", "token = ?", token);
      }
      if (change.effects.closedWaits.length > 0) change.wake(wait.run_id);
      return { wait: this.readWaits("token = ?", token)[0] as WaitRow, decided, effects: change.effects };
    });
  }

  announce(token: string, receipt: JsonValue, now: number): Promise<WaitRow> {
    return this.db.write(() => {
      this.db.run(
        "UPDATE waits SET announced = 1, receipt = ?, notice_at = iif(status = 'open', NULL, ?) WHERE token = ?",
        JSON.stringify(receipt),
        now,
        token,
      );
      return this.readWaits("token = ?", token)[0] as WaitRow;
    });
  }

  takeWaitNotices(
    executors: readonly string[],
    runIds: readonly string[] | undefined,
    now: number,
  ): Promise<WaitRow[]> {
    const [ofRuns, values] = runIds ? [`AND +run_id ${IN_LIST}`, [JSON.stringify(runIds)]] : ["", []];
    return this.db.write(() => {
      const waits = this.readWaits(
        `notice_at <= ? AND executor ${IN_LIST} ${ofRuns} LIMIT 100`,
        now,
        JSON.stringify(executors),
        ...values,
      );
      for (const { token } of waits)
        this.db.run("UPDATE waits SET notice_at = ? WHERE token = ?", now + NOTICE_DELAY_MS, token);
      return waits;
    });
  }

  async finishWaitNotice(token: string): Promise<void> {
    await this.db.write(() => this.db.run("UPDATE waits SET notice_at = NULL WHERE token = ?", token));
  }

  holdLock(name: string): Promise<boolean> {
    return this.#take(0, () => {
      this.#owners.reapDead();
      this.db.run("INSERT OR IGNORE INTO locks VALUES (?, ?)", name, this.#owners.id);
      return this.db.get("SELECT 1 FROM locks WHERE name = ? AND owner = ?", name, this.#owners.id) !== undefined;
    });
  }

  saveFeedback(runId: string, feedback: Feedback, labels: readonly LabelRow[]): Promise<void> {
    return this.db.write(() => {
      this.db.run(
        "INSERT OR REPLACE INTO feedback VALUES (?, ?, ?)",
        runId,
        feedback.step ?? "",
        JSON.stringify(feedback),
      );
      for (const label of labels) saveLabel(this.db, label);
    });
  }

  prune(before: string): Promise<number> {
    return this.db.write(() => {
      const roots = this.db.all<{ id: string }>(
        `SELECT id FROM pipeline_runs NOT INDEXED WHERE completed_at < ? AND parent_run_id IS NULL AND owner IS NULL
           AND wake_at IS NULL AND status NOT IN ${UNFINISHED} ORDER BY sequence LIMIT 200`,
        before,
      );
      for (const { id } of roots) {
        this.db.run(KEEP_IDENTITY, id);
        for (const table of PRUNED_TABLES) this.db.run(`${WITH_TREE} DELETE FROM ${table} WHERE run_id IN tree`, id);
        this.db.run(`${WITH_TREE} DELETE FROM pipeline_runs WHERE id IN tree`, id);
      }
      return roots.length;
    });
  }

  async forgetEvents(before: string): Promise<void> {
    await this.db.write(() =>
      this.db.run("DELETE FROM pruned_events WHERE identity_mark IS NULL AND triggered_at < ?", before),
    );
  }

  async close(): Promise<void> {
    // If leaving cannot be written, the others find out from the silence.
    await this.#owners.leave().catch(() => {});
    this.db.close();
  }

  #change<Result>(
    now: number,
    work: (change: Transitions) => Result,
    onFailure?: (error: unknown) => void,
  ): Promise<Result> {
    return this.db.write(() => work(new Transitions(this.db, now, noEffects())), onFailure);
  }

  #take<Result>(now: number, work: (change: Transitions) => Result): Promise<Result> {
    const registered = (change: Transitions): Result => {
      this.#owners.register();
      return work(change);
    };
    return this.#change(now, registered, this.#owners.forget);
  }

  async #underLease<Result>(
    lease: Lease,
    allowedAfterCancel: boolean,
    now: number,
    work: (change: Transitions) => Result,
  ): Promise<Result> {
    const guarded = (change: Transitions): Result | undefined => {
      if (this.#broken.has(lease)) return undefined;
      // A step's finish and the next one's start share a transaction, and so can share a check.
      if (this.#checkedAt !== this.db.writeCount - 1) this.#checked.clear();
      this.#checkedAt = this.db.writeCount;
      if (this.#checked.has(lease)) return work(change);
      const run = this.db.get<{ status: string }>(
        "SELECT status FROM pipeline_runs WHERE id = ? AND epoch = ? AND owner IS NOT NULL",
        lease.runId,
        lease.epoch,
      );
      if (run && run.status !== "cancelled") this.#checked.add(lease);
      if (run && (run.status !== "cancelled" || allowedAfterCancel)) return work(change);
      this.#broken.set(
        lease,
        new StepgateError(`Run ${lease.runId} was cancelled, or another process has taken it over.`, {
          code: "lease_lost",
        }),
      );
      return undefined;
    };
    const result = await this.#change(now, guarded, (error) => this.#broken.set(lease, error));
    if (result === undefined) throw this.#broken.get(lease);
    return result;
  }
}
