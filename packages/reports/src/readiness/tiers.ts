import { type Evidence, select } from "./evidence.js";
import type { Criteria, TierReadiness } from "./report.js";
import { count, more, percent, plural, tidy } from "./words.js";

const DAY_MS = 86_400_000;

/** It never fails, since more runs can always make up the number. */
export function judgeOperational(criteria: Criteria<"operational">, { runs, reach }: Evidence): TierReadiness {
  const { min_runs, acceptable_statuses, max_age_days } = criteria;
  const since = Date.now() - (max_age_days ?? Infinity) * DAY_MS;
  const recent = runs.filter(({ executed_at }) => Date.parse(executed_at) >= since);
  const { counted, note } = select(recent, criteria);
  const acceptable = counted.filter(({ status }) => acceptable_statuses.some((wanted) => wanted === status)).length;
  const statuses = acceptable_statuses.join(" or ");
  const span = max_age_days === undefined ? "" : ` in the last ${plural(max_age_days, "day")}`;
  const seen =
    counted.length === 0
      ? `No runs${span}`
      : `${count(acceptable)} of ${plural(counted.length, "run")}${span} ended as ${statuses}`;
  const isMet = acceptable >= min_runs;
  return {
    tier: "operational",
    verdict: isMet ? "pass" : "insufficient_data",
    criteria,
    evidence: { runs: counted.length, acceptable },
    finding: `${seen}. The minimum is ${count(min_runs)}.${note}`,
    needed: isMet
      ? null
      : (outOfReach(min_runs, reach.runs) ?? `${more(min_runs - acceptable, "run")} ending as ${statuses}.`),
  };
}

export function judgeConfidence(criteria: Criteria<"confidence">, { runs, reach }: Evidence): TierReadiness {
  const { min_confidence, min_runs } = criteria;
  const rated = runs.filter(({ effective_confidence }) => effective_confidence !== null);
  const { counted, note } = select(rated, criteria);
  const mean = meanOf(counted.map(({ effective_confidence }) => effective_confidence ?? 0));
  const verdict = counted.length < min_runs ? "insufficient_data" : (mean ?? 0) >= min_confidence ? "pass" : "fail";
  const seen =
    mean === null
      ? "No run has given a confidence yet"
      : `It was ${percent(mean, min_confidence)} sure on average over ${plural(counted.length, "run")}`;
  const needed = {
    pass: null,
    fail: "Surer answers. Read the runs with the lowest confidence, and improve the prompt or the agent.",
    insufficient_data: outOfReach(min_runs, reach.runs) ?? `${more(min_runs - counted.length, "run")} with a result.`,
  }[verdict];
  const finding = `${seen}. The minimum is ${percent(min_confidence)}.${note}`;
  return { tier: "confidence", verdict, criteria, evidence: { runs: counted.length, mean }, finding, needed };
}

export function judgeAccuracy(criteria: Criteria<"accuracy">, { results, reach }: Evidence): TierReadiness {
  const { min_accuracy, min_marked, min_human_marked } = criteria;
  const { counted, note } = select(
    results.filter(({ label }) => label),
    criteria,
  );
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

function marksNeeded(any: number, onStep: number): string {
  if (onStep >= any) return `${more(onStep, "mark")} by a person on the step itself.`;
  return `${more(any, "marked result")}${onStep > 0 ? `, ${count(onStep)} of them by a person on the step itself` : ""}.`;
}

/** No number of further runs would do. */
export function outOfReach(minimum: number, reach: number): string | undefined {
  if (minimum <= reach) return undefined;
  return `A lower minimum than ${count(minimum)}, since only the latest ${count(reach)} are read.`;
}

function meanOf(values: readonly number[]): number | null {
  return values.length === 0 ? null : tidy(values.reduce((sum, value) => sum + value, 0) / values.length);
}
