import { type DecidedCase, readDecidedCase } from "@stepgate/autonomy";
import type { StepRecord } from "@stepgate/engine";
import { html } from "hono/html";
import { type Content, link, tag } from "../parts/elements.js";
import { asText, shorten } from "../parts/format.js";
import type { RunView } from "../run/run-view.js";
import { definitionOf } from "../run/step-activity.js";

/** Another executor's response is data, whatever it looks like. */
export function caseOf(view: RunView, step: StepRecord): DecidedCase | undefined {
  const decided = readDecidedCase(step.raw_response);
  return decided && definitionOf(view, step)?.executor_config.autonomy ? decided : undefined;
}

/** The evidence on which an approval decided by itself, or why it asked a person. */
export function caseNote(view: RunView, step: StepRecord): Content {
  const decided = caseOf(view, step);
  if (!decided) return undefined;
  const more = link(view.visit.links.pipeline(view.run.pipeline_name), "See its autonomy");
  if (!decided.isAlone) return html`<p class="quiet small">${shorten(decided.whyAsked, 1000)} ${more}</p>`;
  return html`<div><p>${tag("approved", "good")} <b>by autonomy</b> <span class="quiet small">with no person asked</span></p>
    <p>${shorten(asText(step.parsed_output?.comment), 1000)} ${more}</p></div>`;
}
