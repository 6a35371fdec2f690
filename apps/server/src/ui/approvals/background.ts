import type { Wait } from "@stepgate/core";
import type { Engine, NodeDefinition, PipelineDefinition, RunRecord, StepRecord } from "@stepgate/engine";
import { nodesOf } from "@stepgate/engine/internal";
import { html } from "hono/html";
import { type Content, type Html, tag } from "../parts/elements.js";
import { plural, shorten } from "../parts/format.js";
import { kindOf } from "../parts/graph.js";
import { statusIcon } from "../parts/status.js";
import { explanation, gauge, outcomeOf } from "../parts/verdict.js";

// Someone who has only an approval's link sees all that this file draws, so it shows no prompt, reply, label or id.

const MAX_STEPS = 4;

export interface RunWithPipeline {
  readonly run: RunRecord;
  readonly definition: PipelineDefinition;
}

/** A run, and which of its top-level steps the approval holds up. Those of `finally` follow the others. */
export interface Level extends RunWithPipeline {
  readonly position: number;
}

/** The approval's own run first, and then those above it. `known` saves reading one of them again. */
export async function levelsOf(engine: Engine, wait: Wait, known?: RunWithPipeline): Promise<Level[]> {
  const levels: Level[] = [];
  let id: string | null = wait.run_id;
  let step: string | null = wait.step;
  while (id !== null) {
    const run: RunRecord | undefined = id === known?.run.id ? known.run : await engine.getRun(id);
    const definition = id === known?.run.id ? known.definition : await engine.getRunPipeline(id);
    if (!run || !definition) break;
    const topName = step?.split("/")[0];
    levels.push({ run, definition, position: nodesOf(definition).findIndex(({ name }) => name === topName) });
    [id, step] = [run.parent_run_id, run.parent_step];
  }
  return levels;
}

export function whatLedHere(levels: readonly Level[]): Html {
  const earlier = levels.toReversed().flatMap(({ run, definition, position }) => {
    const names = new Set(
      nodesOf(definition)
        .slice(0, Math.max(0, position))
        .map(({ name }) => name),
    );
    return run.steps.filter(({ name, status }) => names.has(name) && status !== "skipped");
  });
  const shown = earlier.slice(-MAX_STEPS);
  const items = shown.map(
    (step: StepRecord, index: number): Html => html`<li class="stack tight">
      <div class="spread"><b class="row">${statusIcon(step.status)}${step.name}</b>${gauge(step)}</div>
      <p class="text">${shorten(outcomeOf(step), 600)}</p>
      ${(index === shown.length - 1 || step.trust_report?.passed === false) && explanation(step)}
    </li>`,
  );
  const hidden = earlier.length - shown.length;
  return html`<div class="stack tight"><h3>What led to this</h3><ol class="list">
    ${hidden > 0 && html`<li class="quiet">${plural(hidden, "earlier step")}, and then:</li>`}
    ${items.length > 0 ? items : html`<li class="quiet">No step ran before this one.</li>`}
  </ol></div>`;
}

export function whatRunsNext(levels: readonly Level[]): Html {
  // A cleanup tries each of its steps, and no answer to it changes the verdict that the runs above will act on.
  const isSettled = levels[0]?.run.verdict !== undefined;
  const later = levels.slice(0, isSettled ? 1 : undefined).flatMap(({ run, definition, position }, depth) => {
    const cleanupAt = definition.steps.length;
    const from = Math.max(position + 1, run.verdict ? cleanupAt : 0);
    return nodesOf(definition)
      .slice(from)
      .map((node, index) => nextStep(node, from + index >= cleanupAt, depth > 0 && definition.name));
  });
  const more = later.length - MAX_STEPS * 2;
  return html`<div class="stack tight"><h3>What runs next, ${isSettled ? "in the cleanup" : "if approved"}</h3><ol class="list">
    ${later.length > 0 ? later.slice(0, MAX_STEPS * 2) : html`<li class="quiet">Nothing. This is the last step.</li>`}
    ${more > 0 && html`<li class="quiet">And ${plural(more, "more step")}.</li>`}
  </ol></div>`;
}

/** It must never promise that a "no" ends a run whose author has said otherwise. */
export function ifRejected([own]: readonly Level[]): Content {
  const node = own && nodesOf(own.definition)[own.position];
  if (own?.run.verdict)
    return html`This is part of the cleanup. A rejection stops only the steps whose <code>when</code> says so, and either way the run ends as ${own.run.verdict.status}.`;
  if (!node?.gate) return undefined;
  if (node.kind !== "step") return html`This is one branch of ${node.name}, whose join is <code>${node.join}</code>.`;
  const policy = node.gate.on_low_confidence;
  if (policy === "proceed")
    return html`A rejection does not end the run: the step has <code>on_low_confidence: proceed</code>.`;
  return `A rejection ends ${own?.run.parent_run_id ? "this child run" : "the run"} as ${policy === "abort" ? "aborted" : "escalated"}.${own?.definition.finally ? " Its finally steps still run." : ""}`;
}

function nextStep(node: NodeDefinition, isCleanup: boolean, parentPipeline: string | false): Html {
  const branches = node.kind === "parallel" && `: ${shorten(node.branches.map(({ name }) => name).join(", "), 200)}`;
  return html`<li>
    <b>${node.name}</b> <span class="quiet small">${kindOf(node)}${branches}${parentPipeline && `, in ${parentPipeline}`}</span> ${isCleanup && tag("finally")}
    ${node.description && html`<p class="text">${shorten(node.description, 300)}</p>`}
    ${node.when && html`<p class="quiet small">Only when <code>${node.when}</code></p>`}
  </li>`;
}
