import type { NodeDefinition } from "@stepgate/engine";
import { type Evidence, type Result, select } from "./evidence.js";
import { type Criteria, type TierReadiness, worstOf } from "./report.js";
import { meanOf, outOfReach } from "./tiers.js";
import { count, more, percent, plural } from "./words.js";

type Accuracy = Extract<TierReadiness, { tier: "accuracy" }>;

/** Each branch of a parallel group must pass, or one could pass on the marks of another. */
export function judgeAccuracy(criteria: Criteria<"accuracy">, evidence: Evidence, node: NodeDefinition): Accuracy {
  const whole = judgeResults(criteria, evidence);
  if (node.kind !== "parallel") return whole;
  const parts = node.branches.map(({ name }) => {
    const results = evidence.results.filter(({ definition }) => definition.kind !== "step" || definition.name === name);
    return { name, ...judgeResults(criteria, { ...evidence, results }) };
  });
  const verdict = worstOf(parts);
  const deciding = parts.filter((part) => part.verdict === verdict);
  const tell = (key: "finding" | "needed"): string => deciding.map((part) => `${part.name}: ${part[key]}`).join(" ");
  return { ...whole, verdict, finding: tell("finding"), needed: verdict === "pass" ? null : tell("needed") };
}

function judgeResults(criteria: Criteria<"accuracy">, { results, reach }: Evidence): Accuracy {
  const { min_accuracy, min_marked, min_human_marked } = criteria;
  const labelled = results.filter(({ label }) => label);
  const { counted, note } = select(onceEach(labelled), criteria);
  const labels = counted.flatMap(({ label }) => label ?? []);
  const mean = meanOf(labels.map(({ value }) => value));
  const from = (wanted: string): number => labels.filter(({ source }) => source === wanted).length;
  const [lacking, lackingOnStep] = [min_marked - labels.length, min_human_marked - from("step")];
  const isEnough = lacking <= 0 && lackingOnStep <= 0;
  const verdict = !isEnough ? "insufficient_data" : (mean ?? 0) >= min_accuracy ? "pass" : "fail";
  const seen =
    mean === null
      ? "No result has been marked yet"
      : `It was ${percent(mean, min_accuracy)} right over ${plural(labels.length, "marked result")}`;
  // A check that passes gives no label, so these pull the mean down.
  const checks = from("check") > 0 ? ` That counts ${plural(from("check"), "failed check")} as wrong.` : "";
  const needed = {
    pass: null,
    fail: "More right answers. Read the results that were marked wrong, and improve the prompt or the agent.",
    insufficient_data:
      outOfReach(Math.max(min_marked, min_human_marked), reach.results) ?? marksNeeded(lacking, lackingOnStep),
  }[verdict];
  const evidence = { marked: labels.length, human_marked: from("step"), mean };
  const finding = `${seen}. The minimum is ${percent(min_accuracy)}.${checks}${note}`;
  return { tier: "accuracy", verdict, criteria, evidence, finding, needed };
}

/** One result for each mark, and a current one if the mark has any. */
function onceEach(results: readonly Result[]): Result[] {
  const kept = new Map<string, Result>();
  for (const one of results) if (!kept.get(one.judgement)?.isCurrent) kept.set(one.judgement, one);
  return [...kept.values()];
}

function marksNeeded(any: number, onStep: number): string {
  if (onStep >= any) return `${more(onStep, "mark")} by a person on the step itself.`;
  return `${more(any, "marked result")}${onStep > 0 ? `, ${count(onStep)} of them by a person on the step itself` : ""}.`;
}
