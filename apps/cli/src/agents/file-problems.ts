import { stderr } from "../output/streams.js";

let shown: ReadonlySet<string> = new Set();

/** Of all that is wrong in the agent, environment and hook files, prints what was not wrong at the last look. */
export function showNewProblems(problems: readonly string[]): void {
  for (const problem of problems) if (!shown.has(problem)) stderr.line(problem);
  shown = new Set(problems);
}
