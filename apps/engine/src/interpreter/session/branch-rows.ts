import type { CheckedOutput } from "@stepgate/core";
import type { StepRow } from "../../journal/rows.js";
import type { Masker } from "../../masking/masker.js";
import { flatten, readableOutput } from "./scope.js";

/** The rows of a run's branches, by group. A group's own row holds none of their outputs. */
export class BranchRows {
  /** A list has a gap for a branch that has no row. */
  readonly #byPosition = new Map<number, StepRow[]>();

  constructor(rows: readonly StepRow[] = []) {
    for (const row of rows) this.put(row);
  }

  put(row: StepRow): void {
    if (row.branch === null) return;
    const rows = this.#byPosition.get(row.position) ?? [];
    rows[row.branch] = row;
    this.#byPosition.set(row.position, rows);
  }

  /** In order. */
  of({ position }: StepRow): StepRow[] {
    return this.#byPosition.get(position)?.filter(() => true) ?? [];
  }

  /** Each step has a thousand numbers. A wider group takes as many thousands as it needs, and later steps move up. */
  indexOf({ position, branch }: StepRow): number {
    let thousands = position;
    for (const [at, { length }] of this.#byPosition) if (at < position) thousands += Math.floor((length - 1) / 1000);
    return thousands * 1000 + (branch ?? 0);
  }

  /** The output of a row that is `joined`, with its `results`. With no masker, what is masked stays masked. */
  outputOf(group: StepRow, masker?: Masker): CheckedOutput {
    const read = (row: StepRow): CheckedOutput =>
      masker?.restore(readableOutput(row), row.masks) ?? readableOutput(row);
    const counted = this.of(group).filter(({ status }) => status !== "skipped");
    return { ...read(group), fields: { results: counted.map((row) => flatten(read(row))) } };
  }
}
