import { html } from "hono/html";
import { hasRole } from "../../access/roles.js";
import { type Content, time } from "../parts/elements.js";
import { stepAnchor } from "../parts/graph.js";
import type { RunView } from "./run-view.js";

export const OUTCOMES = ["correct", "partial", "incorrect"] as const;

const LABELS = { correct: "Correct", partial: "Partly", incorrect: "Incorrect" } as const;

/** The feedback on a step, or with null on the run, and the buttons for those who may give it. */
export function feedbackForm({ visit, run, feedback }: RunView, step: string | null, back?: string): Content {
  const given = feedback.find((row) => row.step === step);
  const record =
    given &&
    html`<p class="small text">Marked <b>${given.outcome}</b>${given.user && ` by ${given.user}`} ${time(given.at)}${given.notes && `: ${given.notes}`}</p>`;
  if (!hasRole(visit.caller, "approver")) return record;
  const id = `${step === null ? "run" : stepAnchor(step)}.feedback`;
  const buttons = OUTCOMES.map(
    (outcome) =>
      html`<button name="outcome" value="${outcome}" aria-pressed="${String(outcome === given?.outcome)}">${LABELS[outcome]}</button>`,
  );
  return html`<form class="stack tight" id="${id}" method="post" action="${visit.links.to(["runs", run.id, "feedback"])}">
    <input type="hidden" name="step" value="${step}">
    <input type="hidden" name="back" value="${back ?? visit.links.run(run.id)}#${id}">
    <label>Was this ${step === null ? "run" : "step"} right?
      <textarea name="notes" rows="1" placeholder="Notes (optional)">${given?.notes}</textarea></label>
    <div class="row">${buttons}</div>
    ${record}
  </form>`;
}
