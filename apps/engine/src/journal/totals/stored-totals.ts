import type { DailyTotals, Totals, UnmarkedStep } from "../../api/totals.js";
import { treeOf } from "../columns.js";
import type { Committer } from "../committer.js";
import { type Dialect, query } from "../dialect.js";
import type { Draft } from "../draft.js";
import type { Ancestor } from "../rows.js";
import { STATEMENTS } from "../statements.js";
import { countRun, markableSteps } from "./count-run.js";
import { type EndedRun, readEndedRuns } from "./ended-runs.js";
import { findTotals, findUnmarked, type StoredTotalsFilter, storedName, totalsId } from "./find-totals.js";
import { sumTotals } from "./sum-totals.js";

/** `overtaken` says that another process counted some of the batch first, and so this one stored nothing. */
export type Progress = "done" | "more" | "overtaken";

/**
 * Daily totals of the runs that have ended. A batch of runs is added to them and flagged as counted in one transaction,
 * so each run counts once, and the writes of a run in progress never touch them.
 */
export class StoredTotals {
  #latest: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly dialect: Dialect,
    private readonly committer: Committer,
  ) {}

  /** Counts one batch. Calls take turns, as they would choose the same runs. */
  countSome(): Promise<Progress> {
    const progress = this.#latest.then(() => this.#countSome());
    this.#latest = progress.catch(() => {});
    return progress;
  }

  find(filter: StoredTotalsFilter): Promise<DailyTotals[]> {
    return findTotals(this.dialect, filter);
  }

  findUnmarked(filter: StoredTotalsFilter, limit: number): Promise<Omit<UnmarkedStep, "event_summary">[]> {
    return findUnmarked(this.dialect, filter, limit);
  }

  /** Of these top-level runs, those that are counted with all below them. */
  async keepCounted(rootIds: readonly string[]): Promise<string[]> {
    const sql = `SELECT id, ancestors FROM pipeline_runs WHERE id IN (${treeOf("id IN ?")}) AND counted + 0 IS NULL`;
    const [rows = []] = await this.dialect.load([query(sql, rootIds)]);
    const held = new Set(
      rows.map(({ id, ancestors }) => (JSON.parse(String(ancestors)) as Ancestor[]).at(-1)?.runId ?? id),
    );
    return rootIds.filter((id) => !held.has(id));
  }

  async #countSome(): Promise<Progress> {
    const { runs, hasMore } = await readEndedRuns(this.dialect);
    if (runs.length === 0) return hasMore ? "overtaken" : "done";
    const added = toRows(runs);
    const needs = [{ counting: runs.map(({ id }) => id), totals: [...added.keys()] }];
    const isStored = await this.committer.send({ now: 0, needs, decide: (draft) => store(draft, runs, added) });
    return isStored ? (hasMore ? "more" : "done") : "overtaken";
  }
}

/** By their ids. */
function toRows(runs: readonly EndedRun[]): Map<string, DailyTotals> {
  const cells = new Map<string, { id: string; place: Omit<DailyTotals, "totals">; parts: Totals[] }>();
  for (const run of runs) {
    const [day, pipeline, team] = [run.completed_at.slice(0, 10), storedName(run.pipeline_name), storedName(run.team)];
    const prefix = JSON.stringify([run.stage, day, pipeline, team]);
    for (const { step, totals, model: reported } of countRun(run)) {
      const model = storedName(reported);
      const key = prefix + JSON.stringify([step, model]);
      const place = { day, pipeline, team, step, model };
      if (!cells.get(key)?.parts.push(totals))
        cells.set(key, { id: totalsId(run.stage, place), place, parts: [totals] });
    }
  }
  return new Map([...cells.values()].map(({ id, place, parts }) => [id, { ...place, totals: sumTotals(parts) }]));
}

function store(draft: Draft, runs: readonly EndedRun[], added: ReadonlyMap<string, DailyTotals>): boolean {
  if (!runs.every(({ id }) => draft.uncounted.has(id))) return false;
  draft.names.add("daily_totals");
  for (const [id, row] of added) {
    const stored = draft.totals.get(id);
    const totals = stored ? sumTotals([(JSON.parse(stored) as DailyTotals).totals, row.totals]) : row.totals;
    draft.put(STATEMENTS.saveTotals, id, [id, row.pipeline, row.team, JSON.stringify({ ...row, totals })]);
  }
  for (const run of runs) {
    const { id, stage, pipeline_name, team, completed_at } = run;
    const [steps, place] = [markableSteps(run), [stage, storedName(pipeline_name), storedName(team), completed_at]];
    for (const { name } of steps) draft.put(STATEMENTS.insertMarkable, undefined, [id, name, ...place]);
    if (steps.length > 0) draft.put(STATEMENTS.noteMarks, id, [id]);
    draft.put(STATEMENTS.markCounted, id, [id]);
    draft.otherRunIds.add(id);
  }
  return true;
}
