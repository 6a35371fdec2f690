import type { RunRecord } from "../api/records.js";
import { BranchRows } from "../interpreter/session/branch-rows.js";
import { toRunSummary, toStepRecord } from "../interpreter/session/to-records.js";
import type { Journal } from "../journal/journal.js";
import { isFinal, type RunRow } from "../journal/rows.js";

/** Reads one run again and again. A finished step never changes, and nor does a run that nobody has had in memory. */
export class RunWatcher {
  readonly #branches = new BranchRows();
  readonly #finished = new Set<string>();
  #run: RunRow | undefined;
  #parkedAs: string | undefined;

  constructor(private readonly runId: string) {}

  async read(journal: Journal): Promise<Omit<RunRecord, "notifications"> | undefined> {
    this.#run ??= await journal.getRun(this.runId);
    const change = await journal.getRunChange(this.runId);
    if (!this.#run || !change) return undefined;
    const parkedAs = change.owner === null ? `${change.epoch} ${change.status}` : undefined;
    const rows = parkedAs && parkedAs === this.#parkedAs ? [] : await journal.getOtherSteps(this.runId, this.#finished);
    this.#parkedAs = parkedAs;
    for (const row of rows) {
      this.#branches.put(row);
      if (isFinal(row.status)) this.#finished.add(row.name);
    }
    return {
      ...toRunSummary({ ...this.#run, ...change }),
      steps: rows.map((row) => toStepRecord(row, this.#branches)),
    };
  }
}
