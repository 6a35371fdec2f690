import { isRecord } from "@stepgate/core/host";
import type { DailyTotals, Totals } from "../../api/totals.js";
import { unpack } from "../../masking/masks.js";
import type { ClosedApproval, EndedRun, EndedStep } from "./ended-runs.js";
import { histogramOf, NO_TOTALS, sumTotals } from "./sum-totals.js";

/** What a run adds to one row of its day. */
export type Share = Pick<DailyTotals, "step" | "model" | "totals">;

type Usage = Pick<Totals, "tokens" | "cost_usd" | "priced" | "unpriced">;

export function countRun(run: EndedRun): Share[] {
  const isReplay = run.replay_of !== null;
  const fanOuts = new Set(run.steps.filter(({ executor }) => executor === "fan_out").map(({ name }) => name));
  const nameOf = (name: string): string => {
    const group = name.slice(0, Math.max(0, name.indexOf("/")));
    return fanOuts.has(group) ? `${group}/*` : name;
  };
  const totalsOf = (status: EndedStep["status"], milliseconds: number | null, usage: Usage): Totals => ({
    outcomes: isReplay ? {} : { [status]: 1 },
    durations: isReplay || status === "skipped" ? undefined : histogramOf(milliseconds),
    tokens: usage.tokens,
    cost_usd: usage.cost_usd,
    priced: usage.priced,
    unpriced: usage.unpriced,
    approvals: NO_TOTALS.approvals,
  });

  const shares: Share[] = [];
  for (const step of run.steps) {
    const usage = usageOf(step);
    if (step.detail?.copied || (isReplay && usage.priced + usage.unpriced === 0)) continue;
    shares.push({ step: nameOf(step.name), model: step.model, totals: totalsOf(step.status, step.duration_ms, usage) });
  }
  const usage = withLateUsage(run, sumTotals(shares.map(({ totals }) => totals)));
  const milliseconds = Date.parse(run.completed_at) - Date.parse(run.triggered_at);
  shares.push({ step: null, model: null, totals: totalsOf(run.status, milliseconds, usage) });

  const models = new Map(run.approvals.length > 0 ? run.steps.map(({ name, model }) => [name, model]) : []);
  for (const approval of isReplay ? [] : run.approvals) {
    const totals = countApproval(approval);
    shares.push({ step: nameOf(approval.step), model: models.get(approval.step) ?? null, totals });
    shares.push({ step: null, model: null, totals });
  }
  return shares;
}

/** The steps in which this run got a result from a model or an agent. */
export function markableSteps({ steps, replay_of }: EndedRun): EndedStep[] {
  return replay_of === null ? steps.filter((step) => hasAiResult(step) && !step.detail?.copied) : [];
}

function hasAiResult({ model, detail, has_result }: EndedStep): boolean {
  return has_result === 1 && (model !== null || detail?.agent !== undefined);
}

/** A result that came with no usage was paid for too. */
function usageOf(step: EndedStep): Usage {
  const { tokens, cost_usd } = step;
  const isUnpriced = cost_usd === null ? Boolean(tokens) || hasAiResult(step) : step.detail?.unpriced === true;
  return {
    tokens: tokens ?? 0,
    cost_usd: cost_usd ?? 0,
    priced: Number(cost_usd !== null),
    unpriced: Number(isUnpriced),
  };
}

/** Usage that is reported after a cancel reaches the run's row, and no step's. */
function withLateUsage({ tokens, cost_usd }: EndedRun, ofSteps: Usage): Usage {
  if (tokens <= ofSteps.tokens) return ofSteps;
  const hasPrice = cost_usd !== null && cost_usd - ofSteps.cost_usd > 1e-12;
  return hasPrice
    ? { ...ofSteps, tokens, cost_usd, priced: ofSteps.priced + 1 }
    : { ...ofSteps, tokens, unpriced: ofSteps.unpriced + 1 };
}

function countApproval({ status, value, closed_at, detail: { created_at } }: ClosedApproval): Totals {
  if (status === "expired") return { ...NO_TOTALS, approvals: { expired: 1 } };
  const verdict = unpack(value).value;
  const { decision, votes }: Record<string, unknown> = isRecord(verdict) ? verdict : {};
  if (Array.isArray(votes) && votes.length === 0 && closed_at === created_at)
    return { ...NO_TOTALS, approvals: { automatic: 1 } };
  const answer_times = histogramOf(Date.parse(closed_at) - Date.parse(created_at));
  return { ...NO_TOTALS, approvals: decision === "rejected" ? { rejected: 1 } : { approved: 1 }, answer_times };
}
