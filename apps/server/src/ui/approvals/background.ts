import type { Wait } from "@stepgate/core";
import type { NodeDefinition, StepRecord } from "@stepgate/engine";
import { nodesOf } from "@stepgate/engine/internal";
import { html } from "hono/html";
import { type Content, type Html, tag, textBlock } from "../parts/elements.js";
import { asText, plural, score, shorten } from "../parts/format.js";
import { kindOf } from "../parts/graph.js";
import { statusIcon } from "../parts/status.js";
import { explanation, gauge, outcomeOf } from "../parts/verdict.js";
import type { Level } from "./levels.js";

// Someone who has only an approval's link sees what this file draws, so it shows no prompt, reply, label or id.

const MAX_STEPS = 4;
const MAX_RESULT = 4000;

/** The result of the step that a check, a verifier or a judge asks about. Only a user sees more than its summary. */
export function whatIsSignedOff(wait: Wait, [own]: readonly Level[], isUser: boolean): Content {
  const record = own?.record;
  const isOfReviewer = record?.executor !== (wait.asked_by ?? wait.executor);
  const output = record?.review?.output ?? (isOfReviewer ? record?.parsed_output : undefined);
  if (!record || !output) return undefined;
  const { summary, confidence, ...rest } = output;
  const details = Object.entries(rest).filter(([, value]) => value !== "" && value !== summary);
  return html`<div class="stack tight result"><h3>The result to sign off</h3>
    <div class="spread"><b>${record.name}</b>${typeof confidence === "number" && html`<span class="quiet small">Its own confidence is ${score(confidence)}</span>`}</div>
    <p class="text">${shorten(asText(summary), MAX_RESULT)}</p>
    ${isUser && details.length > 0 && textBlock(Object.fromEntries(details), MAX_RESULT)}
  </div>`;
}

/** `hasResult` is for a card that shows the asking step's own result, where "no step ran" would mislead. */
export function whatLedHere(levels: readonly Level[], hasResult: boolean): Content {
  const earlier = levels.toReversed().flatMap(({ run, definition, position }) => {
    const names = new Set(
      nodesOf(definition)
        .slice(0, Math.max(0, position))
        .map(({ name }) => name),
    );
    return run.steps.filter(({ name, status }) => names.has(name) && status !== "skipped");
  });
  if (earlier.length === 0 && hasResult) return undefined;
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

function nextStep(node: NodeDefinition, isCleanup: boolean, parentPipeline: string | false): Html {
  const branches = node.kind === "parallel" && `: ${shorten(node.branches.map(({ name }) => name).join(", "), 200)}`;
  return html`<li>
    <b>${node.name}</b> <span class="quiet small">${kindOf(node)}${branches}${parentPipeline && `, in ${parentPipeline}`}</span> ${isCleanup && tag("finally")}
    ${node.description && html`<p class="text">${shorten(node.description, 300)}</p>`}
    ${node.when && html`<p class="quiet small">Only when <code>${node.when}</code></p>`}
  </li>`;
}
