import { RUN_COLUMNS, readRun } from "./columns.js";
import type { Committer } from "./committer.js";
import { type Dialect, query } from "./dialect.js";
import type { Draft } from "./draft.js";
import { indexRun } from "./rules/search-index.js";
import { STATEMENTS } from "./statements.js";

const NEXT = `SELECT sequence, (SELECT id FROM pipeline_runs WHERE sequence = runs_to_index.sequence) AS id
  FROM runs_to_index ORDER BY sequence DESC LIMIT 100`;

/** Makes the runs of an earlier format searchable, some at a time. Any process may go on where another stopped. */
export async function indexOldRuns(dialect: Dialect, committer: Committer): Promise<void> {
  for (;;) {
    const [page = []] = await dialect.load([query(NEXT)]);
    if (page.length === 0) return;
    const ids = page.map(({ id }) => String(id));
    const [rows = []] = await dialect.load([query(`SELECT ${RUN_COLUMNS} FROM pipeline_runs WHERE id IN ?`, ids)]);
    const runs = await Promise.all(rows.map((row) => readRun(dialect, row)));
    const decide = (draft: Draft): void => {
      for (const run of runs) indexRun(draft, run);
      for (const { sequence = 0 } of page) draft.put(STATEMENTS.markIndexed, String(sequence), [sequence]);
      for (const id of ids) draft.otherRunIds.add(id);
    };
    await committer.send({ now: 0, needs: [], decide });
  }
}
