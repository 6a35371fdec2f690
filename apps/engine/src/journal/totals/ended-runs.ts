import type { JsonValue, Stage } from "@stepgate/core";
import type { StepStatus } from "../../api/records.js";
import { type Columns, type Dialect, query } from "../dialect.js";
import type { StepRow, WaitRow } from "../rows.js";

/** What one batch reads. SQLite blocks the process meanwhile. A larger run makes a batch by itself. */
const MOST_RUNS = 200;
const MOST_STEPS = 2_000;

/** Once its last owner has let go, nothing that is counted can change. An index holds just these runs. */
const NEXT = `SELECT id, (SELECT count(*) FROM (SELECT 1 FROM pipeline_steps WHERE run_id = run.id LIMIT ${MOST_STEPS}) own) AS steps
  FROM pipeline_runs run WHERE counted IS NULL AND completed_at IS NOT NULL AND owner IS NULL ORDER BY completed_at LIMIT ${MOST_RUNS}`;
const own = (column: string): string =>
  `${column} - coalesce((SELECT sum(${column}) FROM pipeline_runs WHERE parent_run_id = run.id), 0)`;
const RUNS = `SELECT id, pipeline_name, team, stage, status, replay_of, triggered_at, completed_at,
  CAST(${own("total_tokens")} AS bigint) AS tokens, ${own("total_cost_usd")} AS cost_usd FROM pipeline_runs run WHERE id IN ?`;
/** A detail holds the prompt, so it is fetched only if it may say something that the columns do not. */
const STEPS = `SELECT run_id, name, branch, executor, status, duration_ms, model, input_tokens + output_tokens AS tokens, cost_usd,
  CASE WHEN effective_confidence IS NULL OR error IS NOT NULL THEN 0 ELSE 1 END AS has_result,
  CASE WHEN detail LIKE '%"copied":true%' OR (model IS NULL AND detail LIKE '%"agent":%')
    OR (cost_usd IS NOT NULL AND detail LIKE '%"unpriced":true%') THEN detail END AS detail
  FROM pipeline_steps WHERE run_id IN ?`;
const APPROVALS = `SELECT run_id, step, status, closed_at, value, detail FROM waits
  WHERE run_id IN ? AND status || '' IN ('settled', 'expired') AND coalesce(kind, 'approval') = 'approval'`;

export interface EndedRun {
  readonly id: string;
  readonly pipeline_name: string;
  readonly team: string | null;
  readonly stage: Stage;
  readonly status: StepStatus;
  readonly replay_of: string | null;
  readonly triggered_at: string;
  readonly completed_at: string;
  /** Without its children's. */
  readonly tokens: number;
  readonly cost_usd: number | null;
  readonly steps: EndedStep[];
  readonly approvals: ClosedApproval[];
}

export interface EndedStep extends Pick<StepRow, "name" | "branch" | "executor" | "status"> {
  readonly duration_ms: number | null;
  readonly model: string | null;
  readonly tokens: number | null;
  readonly cost_usd: number | null;
  readonly has_result: 0 | 1;
  readonly detail: Pick<StepRow, "copied" | "agent" | "unpriced"> | null;
}

export interface ClosedApproval extends Pick<WaitRow, "step" | "status"> {
  readonly closed_at: string;
  readonly value: JsonValue;
  readonly detail: Pick<WaitRow, "created_at">;
}

/** Some of the runs that have ended and are not counted yet, the oldest first, and whether more may be left. */
export async function readEndedRuns(dialect: Dialect): Promise<{ runs: EndedRun[]; hasMore: boolean }> {
  const all = async (sql: string, ...lists: string[][]): Promise<Columns[]> =>
    (await dialect.load([query(sql, ...lists)]))[0] as Columns[];
  const next = await all(NEXT);
  if (next.length === 0) return { runs: [], hasMore: false };
  const ids: string[] = [];
  let room = MOST_STEPS;
  for (const { id, steps } of next) {
    if (room <= 0) break;
    ids.push(String(id));
    room -= Number(steps);
  }

  const runs = new Map<unknown, EndedRun>();
  for (const row of await all(RUNS, ids)) runs.set(row.id, { ...row, steps: [], approvals: [] } as unknown as EndedRun);
  for (const row of await all(STEPS, ids)) runs.get(row.run_id)?.steps.push(parsed(row, "detail"));
  for (const row of await all(APPROVALS, ids)) runs.get(row.run_id)?.approvals.push(parsed(row, "detail", "value"));
  return { runs: [...runs.values()], hasMore: ids.length < next.length || next.length === MOST_RUNS };
}

function parsed<Row>(row: Record<string, unknown>, ...columns: string[]): Row {
  for (const column of columns) if (row[column] !== null) row[column] = JSON.parse(String(row[column]));
  return row as Row;
}
