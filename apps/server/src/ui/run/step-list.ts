import type { NodeDefinition, RunLogEntry, StepRecord } from "@stepgate/engine";
import { nodesOf } from "@stepgate/engine/internal";
import { html } from "hono/html";
import { caseOf } from "../autonomy/case-note.js";
import { type Content, type Html, link, tag } from "../parts/elements.js";
import { count, shorten } from "../parts/format.js";
import { kindOf, stepAnchor } from "../parts/graph.js";
import { countByStatus, isFinal, statusIcon, worstFirst } from "../parts/status.js";
import { gauge, outcomeOf } from "../parts/verdict.js";
import type { RunView } from "./run-view.js";
import { activityOf, itemOf, wordsAbout } from "./step-activity.js";
import { stepDetail } from "./step-detail.js";
import { traceHeadline } from "./trace.js";
import { isToldByVotes, type Vote, voteLines, votesOf } from "./votes.js";

const MAX_BRANCHES = 12;

export interface RunLog {
  readonly entries: ReadonlyMap<string, readonly RunLogEntry[]>;
  /** Whether the run has more entries than were read. */
  readonly isCut: boolean;
}

export function stepList(view: RunView, log: RunLog): Content {
  const { definition, run } = view;
  const list = (title: string, nodes: readonly NodeDefinition[], isOver: boolean): Html => {
    const items = nodes.map((node) => {
      const step = view.steps.get(node.name);
      return step ? stepFold(view, step, log) : stepToCome(node, isOver);
    });
    return html`<section class="card steps" id="${title.toLowerCase()}"><h2>${title}</h2>${items}</section>`;
  };
  return [
    list("Steps", definition.steps, isFinal(run.status) || run.verdict !== undefined),
    definition.finally && list("Finally", definition.finally, isFinal(run.status)),
  ];
}

export function stepLine(view: RunView, step: StepRecord, latest?: RunLogEntry, votes: readonly Vote[] = []): Html {
  const group = nodesOf(view.definition).find(({ name }) => name === step.group);
  const asked = view.waits.find((wait) => wait.step === step.name && wait.run_id === view.run.id)?.message;
  const doing = asked ?? (step.status === "running" && latest ? traceHeadline(latest) : step.status);
  const outcome = activityOf(view, step)?.detail ?? wordsAbout(step, shorten(outcomeOf(step) || doing, 240));
  const isAlone = caseOf(view, step)?.isAlone;
  return html`${statusIcon(step.status)}
    <span class="what">
      <span><b>${step.name}</b> ${itemOf(view, step, 80)} <span class="quiet small">${step.agent ?? step.executor}</span> ${step.copied && tag("from the earlier run")} ${step.error_code === "guard" && tag("refused by a guard", "bad")}</span>
      ${!isToldByVotes(step, votes) && html`<small>${isAlone ? html`Approved by <b>autonomy</b>, with no person asked` : outcome}</small>`}
      ${voteLines(votes)}
    </span>
    ${gauge(step, group?.gate?.confidence_threshold)}`;
}

/** How many branches have each status, each linking to those branches. */
export function branchCounts({ visit, run }: RunView, group: string, branches: readonly StepRecord[]): Html {
  const counts = countByStatus(branches).map(([status, total]) =>
    link(visit.links.step(run.id, group, { status }), html`${statusIcon(status)}<b>${count(total)}</b> ${status}`),
  );
  return html`<p class="row legend">${counts}${link(visit.links.step(run.id, group), `All ${count(branches.length)}`)}</p>`;
}

function stepFold(view: RunView, step: StepRecord, log: RunLog): Html {
  const entries = log.entries.get(step.name) ?? [];
  const votes = votesOf(step, entries, log.isCut);
  const detail = stepDetail(view, step, { entries, votes, isCut: log.isCut, isBrief: true });
  return html`<details class="step" id="${stepAnchor(step.name)}">
    <summary>${stepLine(view, step, log.isCut ? undefined : entries.at(-1), votes)}</summary>
    <div class="stack">${detail}${branchFolds(view, step, log)}</div>
  </details>`;
}

function branchFolds(view: RunView, group: StepRecord, log: RunLog): Content {
  const all = view.branches.get(group.name);
  if (!all) return undefined;
  const isCut = all.length > MAX_BRANCHES;
  const shown = isCut ? worstFirst(all).slice(0, MAX_BRANCHES) : all;
  return html`<div class="stack" id="${stepAnchor(group.name)}.branches">
    <h3>${isCut ? `The ${MAX_BRANCHES} branches that most need a look` : "Branches"}</h3>
    ${isCut && branchCounts(view, group.name, all)}
    <div class="card steps">${shown.map((branch) => stepFold(view, branch, log))}</div>
  </div>`;
}

function stepToCome(node: NodeDefinition, isOver: boolean): Html {
  return html`<div class="step to-come" id="${stepAnchor(node.name)}">
    ${statusIcon("pending")}
    <span class="what">
      <span><b>${node.name}</b> <span class="small">${kindOf(node)}</span></span>
      <small>${isOver ? "Did not run" : "Not started"}</small>
    </span>
  </div>`;
}
