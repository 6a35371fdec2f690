import { setImmediate as nextTurn } from "node:timers/promises";
import type { ExecutionFilter } from "../api/history.js";
import type { Feedback } from "../api/records.js";
import { plainText, readStep, UNFINISHED } from "./columns.js";
import { type Columns, type Dialect, query } from "./dialect.js";
import type { StepRow } from "./rows.js";

/** About how many rows one query reads. SQLite blocks the process meanwhile. */
const ROWS_AT_ONCE = 200;
const RUNS = "SELECT id, stage, definition_hash FROM pipeline_runs";
const LATEST_RUNS = `${RUNS} WHERE pipeline_name = ? AND replay_of IS NULL ORDER BY triggered_at DESC, sequence DESC LIMIT ?`;
const ONE_RUN = `${RUNS} WHERE id = ? AND pipeline_name || '' = ? AND replay_of IS NULL`;
const STEPS = `SELECT run_id, name, position, branch, executor, status, started_at, model, detail, NULL AS output,
  CASE WHEN output IS NULL THEN 0 ELSE 1 END AS has_output FROM pipeline_steps
  WHERE run_id IN ? AND name >= ? AND name < ? AND (name || '' = ? OR name || '' > ?)
  AND status <> 'skipped' AND status NOT IN ${UNFINISHED} ORDER BY branch NULLS FIRST`;

export interface FoundExecution {
  readonly run_id: string;
  readonly definition_hash: string;
  /** Without its output, which may be large. */
  readonly row: StepRow;
  readonly hasOutput: boolean;
  readonly onStep: Feedback | undefined;
  readonly onRun: Feedback | undefined;
}

/** The newest run first. Its cost depends on `runs` and `limit`, and not on the length of the history. */
export async function* findExecutions(dialect: Dialect, filter: ExecutionFilter): AsyncGenerator<FoundExecution> {
  const { stage, run_id, runs: most = 50, limit = 10_000 } = filter;
  const [pipeline, step] = [plainText(filter.pipeline), plainText(filter.step)];
  const [latest = []] = await dialect.load([
    run_id === undefined ? query(LATEST_RUNS, pipeline, Math.max(0, most)) : query(ONE_RUN, run_id, pipeline),
  ]);
  const runs = latest.filter((run) => stage === undefined || run.stage === stage);
  for (let at = 0, stride = 2, found = 0; at < runs.length; await nextTurn()) {
    const rowsOf = new Map(runs.slice(at, at + stride).map((run) => [String(run.id), { run, rows: [] as Columns[] }]));
    const [steps = [], feedback = []] = await dialect.load([
      // "0" is the character after "/".
      query(STEPS, [...rowsOf.keys()], step, `${step}0`, step, `${step}/`),
      query("SELECT run_id, step, body FROM feedback WHERE run_id IN ?", [...rowsOf.keys()]),
    ]);
    const marks = new Map(feedback.map(({ run_id, step, body }) => [`${run_id} ${step}`, JSON.parse(String(body))]));
    for (const row of steps) rowsOf.get(String(row.run_id))?.rows.push(row);
    for (const [id, { run, rows }] of rowsOf) {
      for (const { run_id: _id, has_output, ...columns } of rows) {
        const row = readStep(columns);
        if (row.copied) continue;
        found += 1;
        const [onStep, onRun] = [marks.get(`${id} ${row.name}`), marks.get(`${id} `)];
        const definition_hash = String(run.definition_hash);
        yield { run_id: id, definition_hash, row, hasOutput: has_output === 1, onStep, onRun };
      }
      if (found >= limit) return;
    }
    at += stride;
    stride = steps.length > ROWS_AT_ONCE ? Math.ceil(stride / 2) : Math.min(2 * stride, ROWS_AT_ONCE);
  }
}
