import { createHash } from "node:crypto";
import { setImmediate as nextTurn } from "node:timers/promises";
import type { Stage } from "@stepgate/core";
import type { DailyTotals, UnmarkedStep } from "../../api/totals.js";
import { plainText } from "../columns.js";
import { type Columns, type Dialect, query } from "../dialect.js";

const PAGE = 2_000;
/** So that a name from outside fits in an index. */
const LONGEST_NAME = 200;

export interface StoredTotalsFilter {
  readonly stage: Stage;
  readonly first_day: string;
  readonly last_day: string;
  readonly pipeline?: string;
  readonly team?: string;
}

/** The ids of a stage sort by day. */
export function totalsId(stage: Stage, { day, pipeline, team, step, model }: Omit<DailyTotals, "totals">): string {
  const hash = createHash("sha256").update(JSON.stringify([pipeline, team, step, model]));
  return `${stage} ${day} ${hash.digest("hex").slice(0, 20)}`;
}

export function storedName(name: string): string;
export function storedName(name: string | null | undefined): string | null;
export function storedName(name: string | null | undefined): string | null {
  return plainText(name?.slice(0, LONGEST_NAME));
}

export async function findTotals(dialect: Dialect, filter: StoredTotalsFilter): Promise<DailyTotals[]> {
  const { stage, first_day, last_day } = filter;
  const names = namesOf(filter);
  const sql = `SELECT id, body FROM daily_totals WHERE id > ? AND id < ?
    ${names.map(([column]) => `AND ${column} = ?`).join(" ")} ORDER BY id LIMIT ${PAGE}`;
  const found: DailyTotals[] = [];
  for (let after = `${stage} ${first_day}`; ; await nextTurn()) {
    const asked = query(sql, after, `${stage} ${last_day}~`, ...names.map(([, value]) => value));
    const [page = []] = await dialect.load([asked]);
    for (const { body } of page) found.push(JSON.parse(String(body)));
    if (page.length < PAGE) return found;
    after = String(page.at(-1)?.id);
  }
}

export async function findUnmarked(
  dialect: Dialect,
  filter: StoredTotalsFilter,
  limit: number,
): Promise<Omit<UnmarkedStep, "event_summary">[]> {
  const names = [["stage", filter.stage], ...namesOf(filter)];
  // Each mix of filters has an index on just this expression, so no planner can choose one that it would have to search.
  const scope = names.map(([column]) => column).join(" || '/' || ");
  const newest = `SELECT run_id, step, pipeline, team, ended_at FROM markable_steps
    WHERE is_marked = 0 AND ${scope} = ? AND ended_at > ? AND ended_at < ? ORDER BY ended_at DESC LIMIT ?`;
  const sql = `SELECT newest.*, status, model, effective_confidence FROM (${newest}) newest
    LEFT JOIN pipeline_steps ON pipeline_steps.run_id = newest.run_id AND name = step ORDER BY ended_at DESC, position, branch`;
  const values = [names.map(([, value]) => value).join("/"), filter.first_day, `${filter.last_day}~`, limit];
  const [rows = []] = await dialect.load([query(sql, ...values)]);
  return rows.map((row: Columns) => ({ ...row }) as unknown as UnmarkedStep);
}

function namesOf({ pipeline, team }: StoredTotalsFilter): [column: string, value: string][] {
  return Object.entries({ pipeline, team }).flatMap(([column, name]) =>
    name === undefined ? [] : [[column, storedName(name)]],
  );
}
