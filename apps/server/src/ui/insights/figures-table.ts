import type { Figures } from "@stepgate/reports";
import { html } from "hono/html";
import type { Content, Html } from "../parts/elements.js";
import { count } from "../parts/format.js";
import { statusIcon } from "../parts/status.js";
import { approvalsText, costText, NONE, outcomesOf, timeText, tokensText } from "./wording.js";

export type NamedFigures = readonly [name: Content, Figures];

/** On a phone each row becomes a block, and a cell's `data-label` stands in for the heading. */
export function figuresTable(heading: string, unit: "run" | "step", rows: readonly NamedFigures[]): Html {
  const columns: [string, (figures: Figures) => Content][] = [
    [unit === "run" ? "Runs" : "Steps", (figures) => count(figures.count)],
    ["Outcomes", outcomes],
    ["Duration", ({ duration }) => timeText(duration?.median_ms)],
    ["95th pct.", ({ duration }) => timeText(duration?.p95_ms)],
    ["To approve", timeToApprove],
    ["Tokens", ({ tokens }) => tokensText(tokens)],
    ["Cost", costText],
  ];
  const body = rows.map(([name, figures]) => {
    const cells = columns.map(([label, contentOf]) => {
      const content = contentOf(figures);
      return html`<td data-label="${label}" class="${content === NONE && "none"}">${content}</td>`;
    });
    return html`<tr><th scope="row">${name}</th>${cells}</tr>`;
  });
  const headings = [heading, ...columns.map(([label]) => label)].map((label) => html`<th scope="col">${label}</th>`);
  return html`<table class="totals"><thead><tr>${headings}</tr></thead><tbody>${body}</tbody></table>`;
}

function outcomes(figures: Figures): Content {
  const parts = outcomesOf(figures).map(
    ([status, number]) => html`<span title="${status}">${statusIcon(status)}${count(number)}</span>`,
  );
  return parts.length === 0 ? NONE : html`<span class="row outcomes">${parts}</span>`;
}

function timeToApprove(figures: Figures): Content {
  const words = approvalsText(figures);
  if (words === "") return NONE;
  const times = figures.time_to_approve;
  return html`<span title="${words}">${times ? timeText(times.median_ms) : "no answer"}</span>`;
}
