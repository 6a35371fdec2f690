import { setImmediate as nextTurn } from "node:timers/promises";
import { plainText, RUN_COLUMNS } from "./columns.js";
import type { StoredRunFilter } from "./commands.js";
import { type Columns, type Dialect, type Query, query } from "./dialect.js";
import { labelTerm, searchText } from "./rules/search-index.js";

// Each filter but `q` and `is_replay` has an index in the order of the list, so a page costs the same however long the history is.

/** A place in the list. */
export type Position = readonly [triggeredAt: string, sequence: number];

/** How many index entries one query may check against the other filters. SQLite blocks the process meanwhile. */
const LONGEST_STRIDE = 2_000;
const FIRST_STRIDE = 250;
const ORDER = "ORDER BY triggered_at DESC, sequence DESC";
/** Only a query that says this can use the index of all runs, so no planner prefers that to a filter's own. */
const ALL_RUNS: Condition = { table: "pipeline_runs", column: "triggered_at", test: "<> ''", values: [] };

interface Condition {
  readonly table: string;
  readonly column: string;
  readonly test: string;
  readonly values: readonly string[];
}

/** The rows that match, the newest first, from just after `start`. */
export async function findRuns(dialect: Dialect, filter: StoredRunFilter, start?: Position): Promise<Columns[]> {
  const { since = "", until = "~", limit = 50, offset = 0, q, is_replay } = filter;
  const indexed = indexedConditions(filter);
  const conditions = [
    ...indexed,
    ...(q ? [containing(q)] : []),
    ...(is_replay === undefined ? [] : [replays(is_replay)]),
  ];
  const first = async (asked: Query): Promise<Columns[]> => (await dialect.load([asked]))[0] as Columns[];
  const found: Columns[] = [];
  let [wanted, skip] = [limit < 0 ? Number.MAX_SAFE_INTEGER : Number(limit), Number(offset)];

  let from: Position | undefined = start && start[0] <= until ? start : [until, Number.MAX_SAFE_INTEGER];
  for (let stride = FIRST_STRIDE; from && wanted > 0; stride = Math.min(2 * stride, LONGEST_STRIDE)) {
    const [lead, to]: Stretch =
      conditions.length > 1
        ? await nextStretch(dialect, indexed, from, since, stride)
        : [indexed[0] as Condition, undefined];
    const others = conditions.filter((other) => other !== lead && other !== ALL_RUNS);
    const { sql, values } = between(lead, others, from, to ?? [since, 0]);
    const page = `SELECT sequence ${sql} ${ORDER} LIMIT ? OFFSET ?`;
    const whole = `SELECT ${RUN_COLUMNS} FROM pipeline_runs WHERE sequence IN (${page}) ORDER BY triggered_at DESC, sequence + 0 DESC`;
    const rows = await first(query(whole, ...values, wanted, skip));
    for (const row of rows) found.push(row);
    wanted -= rows.length;
    if (rows.length > 0) skip = 0;
    else if (to && skip > 0) {
      const [{ count } = {}] = await first(query(`SELECT count(*) AS count ${sql}`, ...values));
      skip = Math.max(0, skip - Number(count));
    }
    from = to;
    if (from) await nextTurn();
  }
  return found;
}

/** The index to follow, and how far. Undefined is to the end. */
type Stretch = readonly [lead: Condition, to: Position | undefined];

/** The index whose next entries reach furthest back has the fewest runs to check. */
async function nextStretch(
  dialect: Dialect,
  indexed: readonly Condition[],
  from: Position,
  since: string,
  stride: number,
): Promise<Stretch> {
  const ends = await dialect.load(
    indexed.map((condition) => {
      const { sql, values } = between(condition, [], from, [since, 0]);
      return query(`SELECT triggered_at, sequence ${sql} ${ORDER} LIMIT 1 OFFSET ?`, ...values, stride);
    }),
  );
  const stretches = indexed.map((condition, at): Stretch => {
    const [end] = ends[at] ?? [];
    return [condition, end && [String(end.triggered_at), Number(end.sequence)]];
  });
  return stretches.reduce((best, next) => ((next[1]?.[0] ?? "") < (best[1]?.[0] ?? "") ? next : best));
}

/** The end of a query: the entries of `lead` that are older than `from`, down to `to`, and that meet the others. */
function between(lead: Condition, others: readonly Condition[], from: Position, to: Position): Query {
  const checks = others.map(
    ({ table, column, test }) =>
      ` AND (SELECT 1 FROM ${table} other WHERE other.sequence = listed.sequence AND other.${column} || '' ${test}) = 1`,
  );
  const sql = `FROM ${lead.table} listed WHERE ${lead.column} ${lead.test} AND (triggered_at, sequence) < (?, ?)
    AND triggered_at >= ? AND (triggered_at || '' > ? OR sequence + 0 >= ?)${checks.join("")}`;
  return query(sql, ...lead.values, ...from, to[0], ...to, ...others.flatMap(({ values }) => values));
}

function indexedConditions(filter: StoredRunFilter): Condition[] {
  const { status, pipeline, team, stage, parent_run_id, rerun_of, replay_of, labels = [] } = filter;
  const equal = (table: string, column: string, value: string | undefined): Condition[] =>
    value === undefined ? [] : [{ table, column, test: "= ?", values: [plainText(String(value))] }];
  const columns = Object.entries({ parent_run_id, rerun_of, replay_of, status, pipeline_name: pipeline, team, stage });
  const given = [
    ...columns.flatMap(([column, value]) => equal("pipeline_runs", column, value)),
    ...labels.flatMap(([key, value]) => equal("run_labels", "label", labelTerm(key, value))),
  ];
  return given.length > 0 ? given : [ALL_RUNS];
}

function replays(areWanted: boolean): Condition {
  return { table: "pipeline_runs", column: "replay_of", test: areWanted ? "IS NOT NULL" : "IS NULL", values: [] };
}

function containing(text: string): Condition {
  const pattern = `%${searchText(text).replace(/[!%_]/g, "!$&")}%`;
  return { table: "run_texts", column: "text", test: "LIKE ? ESCAPE '!'", values: [pattern] };
}
