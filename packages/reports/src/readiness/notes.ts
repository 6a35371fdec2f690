import { valueAt } from "@stepgate/core/host";
import type { Engine, NodeDefinition } from "@stepgate/engine";
import { modelOf } from "./current-config.js";
import type { Evidence } from "./evidence.js";
import type { StepReadiness } from "./report.js";
import { count, plural } from "./words.js";

/** What a pass could hide: how often the step breaks, and whose answers the evidence is. */
export async function noteOn(
  engine: Engine,
  node: NodeDefinition,
  { runs, results, latestCalls }: Evidence,
): Promise<Pick<StepReadiness, "runs" | "failed" | "models" | "notes">> {
  // A group can complete though some of its branches fail.
  const broken = new Set([...runs, ...results].flatMap(({ status, run_id }) => (status === "failed" ? run_id : [])));
  const who = node.kind === "step" ? "It" : "It or a branch";
  const notes = broken.size > 0 ? [`${who} failed in ${count(broken.size)} of ${plural(runs.length, "run")}.`] : [];

  const calls = latestCalls.filter(({ model }) => model !== null);
  const fallbacks = new Set<string>();
  for (const id of new Set(calls.map(({ run_id }) => run_id))) {
    for (const { type, step, data } of await engine.getRunLog(id))
      if (type === "trace" && valueAt(data, ["type"]) === "model_fallback") fallbacks.add(`${id} ${step}`);
  }
  for (const call of calls) {
    const branch = node.kind === "parallel" ? `${call.definition.name}: ` : "";
    const why = fallbacks.has(`${call.run_id} ${call.name}`) ? ", a fallback, because its own model failed" : "";
    notes.push(`${branch}Its latest call went to ${modelOf(call)}${why}.`);
  }
  const models = [...new Set(calls.flatMap((call) => modelOf(call) ?? []))];
  return { runs: runs.length, failed: broken.size, models, notes };
}
