import { readDecidedCase } from "@stepgate/autonomy";
import type { NodeDefinition, PipelineDefinition, StepDefinition, StepRecord } from "@stepgate/engine";
import { stepsOf } from "@stepgate/engine/internal";
import { html } from "hono/html";
import type { Content, Html } from "./elements.js";
import { count, exactDuration, plural, score } from "./format.js";
import { isFinal, isMoving, statusIcon, toneOf } from "./status.js";

const MAX_BRANCHES = 6;

/** The records of a run. Without them the graph shows what each step is, and not how it went. */
export interface Progress {
  readonly steps: ReadonlyMap<string, StepRecord>;
  readonly branches: ReadonlyMap<string, readonly StepRecord[]>;
}

export function stepAnchor(name: string): string {
  return `step-${Buffer.from(name).toString("base64url")}`;
}

export function kindOf(node: NodeDefinition): string {
  if (node.kind === "step") return node.executor;
  return node.kind === "parallel" ? "parallel" : `${node.branch.executor} for each ${node.as}`;
}

export function graph(definition: PipelineDefinition, progress?: Progress): Html {
  const draw = (node: NodeDefinition): Html => (progress ? liveNode(node, progress) : plainNode(node));
  const cleanup = definition.finally?.map(draw);
  return html`<ol class="graph" aria-label="The pipeline's steps, in order">${definition.steps.map(draw)}</ol>
    ${cleanup && html`<h3>Finally, however it ends</h3><ol class="graph" aria-label="The finally steps, in order">${cleanup}</ol>`}`;
}

function plainNode(node: NodeDefinition): Html {
  const { gate, when } = node;
  return html`<li><div class="node">
    <b>${node.name}</b>
    <small>${kindOf(node)}</small>
    ${gate && html`<small>below ${String(gate.confidence_threshold)}: ${gate.on_low_confidence}</small>`}
    ${when && html`<small>when <code>${when}</code></small>`}
    ${stepsOf(node).map((step) => limitsOf(step, node.kind === "parallel" && `${step.name} `))}
    ${branchList(node)}
  </div></li>`;
}

function limitsOf({ poll, guards = [] }: StepDefinition, branch: string | false): Content {
  const pace = poll && `every ${exactDuration(poll.every_seconds)} for ${exactDuration(poll.for_seconds)}`;
  return [
    poll && html`<small>${branch}polls ${pace}, until <code>${poll.until}</code></small>`,
    guards.length > 0 && html`<small>${branch}guarded by ${guards.join(", ")}</small>`,
  ];
}

function liveNode(node: NodeDefinition, progress: Progress): Html {
  const step = progress.steps.get(node.name);
  const status = step?.status ?? "pending";
  const report = step?.trust_report;
  const branches = progress.branches.get(node.name) ?? [];
  const done = branches.filter((branch) => isFinal(branch.status)).length;
  const gate =
    report &&
    report.threshold !== null &&
    `${score(report.trust, report.threshold)} ${report.trust >= report.threshold ? "≥" : "<"} ${score(report.threshold, report.trust)}`;
  const isAlone = node.kind === "step" && node.executor_config.autonomy && readDecidedCase(step?.raw_response)?.isAlone;
  const isHere = isMoving(status) || ["bad", "warn"].includes(toneOf(status));
  const spread = isMoving(status) ? `${count(done)} done so far` : plural(branches.length, "branch", "branches");
  return html`<li><a class="node ${toneOf(status)} is-${status} ${isHere && "here"}" href="#${stepAnchor(node.name)}">
    <b>${statusIcon(status)}${node.name}</b>
    <small>${isAlone ? "by autonomy" : [kindOf(node), gate && ` · ${gate}`]}</small>
    ${node.kind === "fan_out" && step && html`<small>${spread}</small>`}
    ${branchList(node, progress)}
  </a></li>`;
}

function branchList(node: NodeDefinition, progress?: Progress): Content {
  if (node.kind !== "parallel") return undefined;
  const items = node.branches.slice(0, MAX_BRANCHES).map(({ name }) => {
    const icon = progress && statusIcon(progress.steps.get(`${node.name}/${name}`)?.status ?? "pending");
    return html`<span>${icon}${name}</span>`;
  });
  const more = node.branches.length - items.length;
  return html`<span class="branches">${items}${more > 0 && html`<span>and ${more} more</span>`}</span>`;
}
