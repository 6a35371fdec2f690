import type { Stage } from "@stepgate/core";
import type { WaitFilter, Workload } from "../../api/queries.js";
import type { Feedback, RunLogEntry } from "../../api/records.js";
import { isoTime } from "../clock.js";
import {
  CHILD_COLUMNS,
  type Columns,
  RUN_COLUMNS,
  readChild,
  readRun,
  readStep,
  readWait,
  STEP_COLUMNS,
  WAIT_COLUMNS,
} from "../columns.js";
import type { Claim, KeyedRun, RunState, StoredRun, StoredRunFilter } from "../journal.js";
import type { ArtifactRow, LabelRow, NotificationRow, RunRow, StepRow, WaitRow } from "../rows.js";
import type { Database } from "./database.js";
import type { SqlValue } from "./driver.js";
import { UNFINISHED, WITH_TREE } from "./transitions.js";

const STATE_COLUMNS =
  "id, status, (owner IS NOT NULL OR wake_at IS 0 OR (status = 'queued' AND wake_at IS NOT NULL)) AS busy";
const OPEN = "status = 'open' AND (expires_at IS NULL OR expires_at > ?)";

/** The half of the SQLite journal that only reads. */
export class SqliteReader {
  constructor(protected readonly db: Database) {}

  getRun(runId: string): Promise<RunRow | undefined> {
    return this.db.read(() => this.readRun(runId));
  }

  readHistory(runId: string): Promise<Claim | undefined> {
    return this.db.read(() => {
      const state = this.db.get<{ epoch: number; cut_off_at: number | null }>(
        "SELECT epoch, cut_off_at FROM pipeline_runs WHERE id = ?",
        runId,
      );
      const stored = this.storedRun(runId);
      return (
        state &&
        stored && { ...stored, lease: { runId, epoch: state.epoch }, cutOffAt: state.cut_off_at, resumed: false }
      );
    });
  }

  getKeyHolderTree(runId: string): Promise<KeyedRun[]> {
    const holder =
      "SELECT id FROM pipeline_runs WHERE turn = (SELECT turn FROM pipeline_runs WHERE id = ?) ORDER BY sequence LIMIT 1";
    const tree = `${WITH_TREE} SELECT id, pipeline_name, status, turn FROM pipeline_runs WHERE id IN tree AND +turn IS NOT NULL ORDER BY sequence`;
    return this.db.read(() =>
      this.db.all<KeyedRun>(tree, this.db.get<{ id: string }>(holder, runId)?.id ?? null).map((row) => ({ ...row })),
    );
  }

  listRuns(filter: StoredRunFilter): Promise<RunRow[]> {
    const { status, pipeline, team, stage, parent_run_id, rerun_of, limit = 50, offset = 0 } = filter;
    const given = Object.entries({ status, pipeline_name: pipeline, team, stage, parent_run_id, rerun_of }).filter(
      ([, value]) => value !== undefined,
    );
    // There are only two stages, so any other filter's index is the better one.
    const where = given
      .map(([column]) => ` AND ${column === "stage" && given.length > 1 ? "+" : ""}${column} = ?`)
      .join("");
    const values = given.map(([, value]) => value as SqlValue);
    const sql = `SELECT ${RUN_COLUMNS} FROM pipeline_runs WHERE 1${where} ORDER BY sequence DESC LIMIT ? OFFSET ?`;
    return this.db.read(() => this.db.all<Columns>(sql, ...values, limit, offset).map(readRun));
  }

  runStates(runIds: readonly string[]): Promise<RunState[]> {
    return this.#states(
      `SELECT ${STATE_COLUMNS} FROM pipeline_runs WHERE id IN (SELECT value FROM json_each(?))`,
      JSON.stringify(runIds),
    );
  }

  treeStates(rootRunId: string): Promise<RunState[]> {
    return this.#states(
      `${WITH_TREE} SELECT ${STATE_COLUMNS} FROM pipeline_runs WHERE id IN tree AND +status IN ${UNFINISHED}`,
      rootRunId,
    );
  }

  findUnfinished(identityKey: string): Promise<string[]> {
    const sql = `SELECT id FROM pipeline_runs WHERE identity_key = ? AND +status IN ${UNFINISHED}`;
    return this.db.read(() => this.db.all<{ id: string }>(sql, identityKey).map(({ id }) => id));
  }

  getDefinition(hash: string): Promise<string | undefined> {
    return this.db.read(() => this.db.get<{ body: string }>("SELECT body FROM definitions WHERE hash = ?", hash)?.body);
  }

  getSteps(runId: string, name?: string): Promise<StepRow[]> {
    const one = `SELECT ${STEP_COLUMNS} FROM pipeline_steps WHERE run_id = ? AND name = ?`;
    return this.db.read(() =>
      name === undefined ? this.readSteps(runId) : this.db.all<Columns>(one, runId, name).map(readStep),
    );
  }

  getArtifacts(runId: string, step: string, name?: string): Promise<ArtifactRow[]> {
    const sql =
      "SELECT step, name, text FROM artifacts WHERE run_id = ? AND step = ? AND name = coalesce(?, name) ORDER BY rowid";
    return this.db.read(() =>
      this.db.all<ArtifactRow>(sql, runId, step, name ?? null).map((row) => ({ ...row, text: JSON.parse(row.text) })),
    );
  }

  getNotifications(runId: string): Promise<NotificationRow[]> {
    return this.db.read(() => this.readNotifications(runId));
  }

  getLog(runId: string, afterSequence: number, limit: number): Promise<RunLogEntry[]> {
    const sql = "SELECT sequence, body FROM run_log WHERE run_id = ? AND sequence > ? ORDER BY sequence LIMIT ?";
    return this.db.read(() =>
      this.db
        .all<{ sequence: number; body: string }>(sql, runId, afterSequence, limit)
        .map(({ sequence, body }) => ({ sequence, ...JSON.parse(body) })),
    );
  }

  getWait(token: string): Promise<WaitRow | undefined> {
    return this.db.read(() => this.readWaits("token = ?", token)[0]);
  }

  listOpenWaits({ executor, run_id, limit = -1 }: WaitFilter, now: number): Promise<WaitRow[]> {
    const rest = `${OPEN} AND executor = coalesce(?, executor) ORDER BY rowid LIMIT ?`;
    const values = [isoTime(now), executor ?? null, limit];
    return this.db.read(() =>
      run_id === undefined
        ? this.readWaits(rest, ...values)
        : this.readWaits(`run_id IN (${WITH_TREE} SELECT id FROM tree) AND ${rest}`, run_id, ...values),
    );
  }

  getFeedback(runId: string): Promise<Feedback[]> {
    return this.db.read(() => this.#bodies("SELECT body FROM feedback WHERE run_id = ? ORDER BY rowid", runId));
  }

  getLabels(filter: { readonly bucket: string } | { readonly pipeline: string }): Promise<LabelRow[]> {
    const [column, value] = "bucket" in filter ? ["bucket", filter.bucket] : ["pipeline_name", filter.pipeline];
    return this.db.read(() =>
      this.db
        .all<LabelRow>(`SELECT * FROM labels WHERE ${column} = ? ORDER BY rowid`, value)
        .map((row) => ({ ...row })),
    );
  }

  workload(stage: Stage | undefined, now: number): Promise<Workload> {
    const count = (column: string, from: string, ...values: SqlValue[]): Record<string, number> => {
      const sql = `SELECT ${column} AS name, count(*) AS count FROM ${from} AND +stage = coalesce(?, stage) GROUP BY 1`;
      return Object.fromEntries(
        this.db.all<{ name: string; count: number }>(sql, ...values, stage ?? null).map((row) => [row.name, row.count]),
      );
    };
    return this.db.read(() => ({
      queued: 0,
      running: 0,
      waiting: 0,
      interrupted: 0,
      ...count("status", `pipeline_runs WHERE status IN ${UNFINISHED}`),
      open_waits: count("executor", `waits WHERE ${OPEN}`, isoTime(now)),
    }));
  }

  protected storedRun(runId: string): StoredRun | undefined {
    const run = this.readRun(runId);
    if (!run) return undefined;
    const memos = this.db.all<{ key: string; value: string }>("SELECT key, value FROM memos WHERE run_id = ?", runId);
    return {
      run,
      steps: this.readSteps(runId),
      memos: new Map(memos.map(({ key, value }) => [key, JSON.parse(value)])),
      waits: this.readWaits("run_id = ? ORDER BY rowid", runId),
      children: this.db
        .all<Columns>(`SELECT ${CHILD_COLUMNS} FROM pipeline_runs WHERE parent_run_id = ? ORDER BY sequence`, runId)
        .map(readChild),
      notifications: this.readNotifications(runId),
    };
  }

  protected readRun(runId: string): RunRow | undefined {
    const columns = this.db.get<Columns>(`SELECT ${RUN_COLUMNS} FROM pipeline_runs WHERE id = ?`, runId);
    return columns && readRun(columns);
  }

  protected readSteps(runId: string): StepRow[] {
    return this.db
      .all<Columns>(`SELECT ${STEP_COLUMNS} FROM pipeline_steps WHERE run_id = ? ORDER BY position, branch`, runId)
      .map(readStep);
  }

  protected readWaits(condition: string, ...values: SqlValue[]): WaitRow[] {
    return this.db.all<Columns>(`SELECT ${WAIT_COLUMNS} FROM waits WHERE ${condition}`, ...values).map(readWait);
  }

  protected readNotifications(runId: string): NotificationRow[] {
    return this.#bodies("SELECT body FROM notifications WHERE run_id = ? ORDER BY sequence", runId);
  }

  #bodies<Row>(sql: string, runId: string): Row[] {
    return this.db.all<{ body: string }>(sql, runId).map(({ body }) => JSON.parse(body));
  }

  #states(sql: string, value: string): Promise<RunState[]> {
    return this.db.read(() =>
      this.db.all<RunState>(sql, value).map((state) => ({ ...state, busy: Boolean(state.busy) })),
    );
  }
}
