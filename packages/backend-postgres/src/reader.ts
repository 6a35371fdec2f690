import type { Stage } from "@stepgate/core";
import type { Feedback, RunLogEntry, WaitFilter, Workload } from "@stepgate/engine";
import {
  type ArtifactRow,
  CHILD_COLUMNS,
  type Claim,
  type Columns,
  isoTime,
  type KeyedRun,
  type LabelRow,
  type NotificationRow,
  RUN_COLUMNS,
  type RunRow,
  type RunState,
  readChild,
  readRun,
  readStep,
  readWait,
  STEP_COLUMNS,
  type StepRow,
  type StoredRunFilter,
  WAIT_COLUMNS,
  type WaitRow,
} from "@stepgate/engine/internal";
import type { Database } from "./database.js";
import { UNFINISHED } from "./sql/tables.js";

const STATES = `SELECT id, status, (owner IS NOT NULL OR (wake_at IS NOT NULL AND (wake_at = 0 OR status = 'queued'))) AS busy
  FROM pipeline_runs`;
const RUN = `SELECT ${RUN_COLUMNS} FROM pipeline_runs WHERE id = $1`;
const STEPS = `SELECT ${STEP_COLUMNS} FROM pipeline_steps WHERE run_id = $1`;
const STEP_ORDER = "ORDER BY position, branch NULLS FIRST";
const NOTIFICATIONS = "SELECT body FROM notifications WHERE run_id = $1 ORDER BY sequence";
const OPEN = "status = 'open' AND (expires_at IS NULL OR expires_at > $1)";

const HISTORY_PARTS = {
  runs: RUN,
  states: "SELECT epoch, cut_off_at FROM pipeline_runs WHERE id = $1",
  steps: `${STEPS} ${STEP_ORDER}`,
  memos: "SELECT key, value FROM memos WHERE run_id = $1",
  waits: `SELECT ${WAIT_COLUMNS} FROM waits WHERE run_id = $1 ORDER BY sequence`,
  children: `SELECT ${CHILD_COLUMNS} FROM pipeline_runs WHERE parent_run_id = $1 ORDER BY sequence + 0`,
  notifications: NOTIFICATIONS,
};
/** One statement, so that all the parts are of one moment. */
const HISTORY = `SELECT ${Object.entries(HISTORY_PARTS).map(
  ([name, sql]) => `(SELECT coalesce(json_agg(part), '[]') FROM (${sql}) part) AS ${name}`,
)}`;

/** The half of the PostgreSQL journal that only reads. */
export class PostgresReader {
  constructor(protected readonly db: Database) {}

  async getRun(runId: string): Promise<RunRow | undefined> {
    return (await this.db.all<Columns>(RUN, runId)).map(readRun)[0];
  }

  async listRuns(filter: StoredRunFilter): Promise<RunRow[]> {
    const { status, pipeline, team, stage, parent_run_id, rerun_of, limit = 50, offset = 0 } = filter;
    const given = Object.entries({ status, pipeline_name: pipeline, team, stage, parent_run_id, rerun_of }).filter(
      ([, value]) => value !== undefined,
    );
    const where = given.map(([column], index) => ` AND ${column} = $${index + 3}`).join("");
    const sql = `SELECT ${RUN_COLUMNS} FROM pipeline_runs WHERE true${where} ORDER BY sequence DESC LIMIT $1 OFFSET $2`;
    const values = given.map(([, value]) => value);
    return (await this.db.all<Columns>(sql, limit < 0 ? null : limit, offset, ...values)).map(readRun);
  }

  runStates(runIds: readonly string[]): Promise<RunState[]> {
    return this.db.all(`${STATES} WHERE id = ANY ($1)`, runIds);
  }

  treeStates(rootRunId: string): Promise<RunState[]> {
    return this.db.all(`${STATES} WHERE id = ANY (tree($1)) AND status || '' IN ${UNFINISHED}`, rootRunId);
  }

  async findUnfinished(identityKey: string): Promise<string[]> {
    const sql = `SELECT id FROM pipeline_runs WHERE identity_key = $1 AND status || '' IN ${UNFINISHED} ORDER BY sequence + 0`;
    return (await this.db.all<{ id: string }>(sql, identityKey)).map(({ id }) => id);
  }

  async getDefinition(hash: string): Promise<string | undefined> {
    return (await this.db.all<{ body: string }>("SELECT body FROM definitions WHERE hash = $1", hash))[0]?.body;
  }

  async getSteps(runId: string, name?: string): Promise<StepRow[]> {
    const rows = await (name === undefined
      ? this.db.all<Columns>(HISTORY_PARTS.steps, runId)
      : this.db.all<Columns>(`${STEPS} AND name = $2`, runId, name));
    return rows.map(readStep);
  }

  async getArtifacts(runId: string, step: string, name?: string): Promise<ArtifactRow[]> {
    const sql =
      "SELECT step, name, text FROM artifacts WHERE run_id = $1 AND step = $2 AND name = coalesce($3, name) ORDER BY sequence";
    const rows = await this.db.all<ArtifactRow>(sql, runId, step, name);
    return rows.map((row) => ({ ...row, text: JSON.parse(row.text) }));
  }

  async getNotifications(runId: string): Promise<NotificationRow[]> {
    return (await this.db.all<Columns>(NOTIFICATIONS, runId)).map(readBody<NotificationRow>);
  }

  async getLog(runId: string, afterSequence: number, limit: number): Promise<RunLogEntry[]> {
    const sql = "SELECT sequence, body FROM run_log WHERE run_id = $1 AND sequence > $2 ORDER BY sequence LIMIT $3";
    const rows = await this.db.all<{ sequence: number; body: string }>(sql, runId, afterSequence, limit);
    return rows.map(({ sequence, body }) => ({ sequence, ...JSON.parse(body) }));
  }

  async getWait(token: string): Promise<WaitRow | undefined> {
    return (await this.db.all<Columns>(`SELECT ${WAIT_COLUMNS} FROM waits WHERE token = $1`, token)).map(readWait)[0];
  }

  async listOpenWaits({ executor, run_id, limit }: WaitFilter, now: number): Promise<WaitRow[]> {
    const [inTree, values] = run_id === undefined ? ["", []] : ["AND run_id = ANY (tree($4))", [run_id]];
    const sql = `SELECT ${WAIT_COLUMNS} FROM waits WHERE ${OPEN} AND executor = coalesce($2, executor) ${inTree}
      ORDER BY sequence LIMIT $3`;
    return (await this.db.all<Columns>(sql, isoTime(now), executor, limit, ...values)).map(readWait);
  }

  async getFeedback(runId: string): Promise<Feedback[]> {
    const sql = "SELECT body FROM feedback WHERE run_id = $1 ORDER BY sequence";
    return (await this.db.all<Columns>(sql, runId)).map(readBody<Feedback>);
  }

  getLabels(filter: { readonly bucket: string } | { readonly pipeline: string }): Promise<LabelRow[]> {
    const [column, value] = "bucket" in filter ? ["bucket", filter.bucket] : ["pipeline_name", filter.pipeline];
    const sql = `SELECT run_id, step, pipeline_name, subject, bucket, confidence, label, rank FROM labels
      WHERE ${column} = $1 ORDER BY sequence`;
    return this.db.all(sql, value);
  }

  async workload(stage: Stage | undefined, now: number): Promise<Workload> {
    const count = (column: string, from: string): string =>
      `(SELECT coalesce(json_object_agg(name, count), '{}') FROM (
          SELECT ${column} AS name, count(*) FROM ${from} AND stage = coalesce($2, stage) GROUP BY 1) counts)`;
    const [row] = await this.db.all<{ runs: Partial<Workload>; waits: Workload["open_waits"] }>(
      `SELECT ${count("status", `pipeline_runs WHERE status IN ${UNFINISHED}`)} AS runs,
         ${count("executor", `waits WHERE ${OPEN}`)} AS waits`,
      isoTime(now),
      stage,
    );
    return { queued: 0, running: 0, waiting: 0, interrupted: 0, ...row?.runs, open_waits: row?.waits ?? {} };
  }

  getKeyHolderTree(runId: string): Promise<KeyedRun[]> {
    const sql = `SELECT id, pipeline_name, status, turn FROM pipeline_runs
      WHERE id = ANY ((SELECT tree(turn_holder(turn)) FROM pipeline_runs WHERE id = $1)::text[]) AND turn || '' IS NOT NULL ORDER BY sequence + 0`;
    return this.db.all(sql, runId);
  }

  async readHistory(runId: string): Promise<Claim | undefined> {
    const [parts] = await this.db.all<Record<keyof typeof HISTORY_PARTS, Columns[]>>(HISTORY, runId);
    if (!parts?.runs[0]) return undefined;
    const { epoch, cut_off_at } = parts.states[0] as { epoch: number; cut_off_at: number | null };
    return {
      lease: { runId, epoch },
      cutOffAt: cut_off_at,
      resumed: false,
      run: readRun(parts.runs[0]),
      steps: parts.steps.map(readStep),
      memos: new Map(parts.memos.map(({ key, value }) => [JSON.parse(String(key)), JSON.parse(String(value))])),
      waits: parts.waits.map(readWait),
      children: parts.children.map(readChild),
      notifications: parts.notifications.map(readBody<NotificationRow>),
    };
  }
}

/** For a whole row of `waits`. */
export function readStoredWait({ sequence: _sequence, notice_at: _notice, ...columns }: Columns): WaitRow {
  return readWait(columns);
}

function readBody<Row>({ body }: Columns): Row {
  return JSON.parse(String(body));
}
