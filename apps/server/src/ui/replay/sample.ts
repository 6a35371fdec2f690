import type { ReplayResult, ReplaySample } from "@stepgate/reports";
import { html } from "hono/html";
import { hasRole } from "../../access/roles.js";
import { costText, NONE } from "../insights/wording.js";
import { type Content, facts, type Html, link, type Tone, tag, time } from "../parts/elements.js";
import { userField } from "../parts/form-keys.js";
import { duration, score, shorten } from "../parts/format.js";
import { statusPill } from "../parts/status.js";
import { LABELS, OUTCOMES } from "../run/feedback.js";
import type { Visit } from "../visit.js";

const VERDICT_TONES: Readonly<Record<NonNullable<ReplayResult["verdict"]>, Tone>> = {
  passed: "good",
  stopped: "good",
  tripped: "warn",
  failed: "bad",
  skipped: "idle",
};
const LABEL_SOURCES = { step: "", check: " (a check failed)", run: " (the run's mark)" } as const;

/** One past run, with the old result and the new side by side. `back` is the page's address. */
export function sampleCard(visit: Visit, sample: ReplaySample, back: string): Html {
  const id = `sample-${sample.run_id}`;
  return html`<section class="card stack" id="${id}">
    <div class="spread">${sampleTitle(visit, sample)}${sample.changed && tag("verdict changed", "warn")}</div>
    <div class="sides">
      ${side(visit, "Old", sample.old, `${back}#${id}`)}
      ${side(visit, "New", sample.new, `${back}#${id}`)}
    </div>
  </section>`;
}

export function sampleTitle({ links }: Visit, { run_id, event_summary, triggered_at }: ReplaySample): Html {
  if (triggered_at === null) return html`<p class="quiet">A run that has been deleted</p>`;
  return html`<p class="row">${link(links.run(run_id), html`<b>${shorten(event_summary ?? `Run …${run_id.slice(-6)}`, 200)}</b>`)}
    <span class="quiet small">${time(triggered_at, "clock")}</span></p>`;
}

function side(visit: Visit, title: "Old" | "New", result: ReplayResult | null, back: string): Html {
  if (!result)
    return html`<div class="stack tight side"><h3>${title}</h3><p class="quiet">Its run has been deleted.</p></div>`;
  const { run_id, step, status, verdict, confidence, trust, threshold, label, label_from, reason } = result;
  const address = verdict === null ? visit.links.run(run_id) : visit.links.step(run_id, step);
  return html`<div class="stack tight side">
    <div class="spread"><h3 class="row">${title} ${verdict ? tag(verdict, VERDICT_TONES[verdict]) : statusPill(status)}</h3>
      <span class="small">${link(address, "Details")}</span></div>
    <p class="text">${shorten(result.summary, 600)}</p>
    ${reason && html`<p class="text quiet small">${shorten(reason, 600)}</p>`}
    <div class="across">${facts([
      ["Confidence", confidence !== null && score(confidence, threshold)],
      [
        "Trust",
        trust !== null && `${score(trust, threshold)}${threshold === null ? "" : ` (needs ${score(threshold)})`}`,
      ],
      ["Cost", costText(result) !== NONE && costText(result)],
      ["Took", verdict !== null && result.duration_ms !== null && duration(result.duration_ms)],
      ["Model", result.model],
      ["Label", label && label_from && `${label}${LABEL_SOURCES[label_from]}`],
      ["Failed checks", result.failed_checks.join(", ")],
    ])}</div>
    ${confidence !== null && markForm(visit, title, result, back)}
  </div>`;
}

/** Only the new result is marked here. A mark on the old one is evidence, and belongs on its run's page with its notes. */
function markForm(
  visit: Visit,
  title: string,
  { run_id, step, label, label_from }: ReplayResult,
  back: string,
): Content {
  if (title !== "New" || !hasRole(visit.caller, "approver")) return undefined;
  const buttons = OUTCOMES.map(
    (outcome) =>
      html`<button name="outcome" value="${outcome}" aria-pressed="${String(outcome === label && label_from === "step")}">${LABELS[outcome]}</button>`,
  );
  return html`<form class="row" method="post" action="${visit.links.to(["runs", run_id, "feedback"])}" aria-label="Was the new result right?">
    ${userField(visit)}
    <input type="hidden" name="step" value="${step}">
    <input type="hidden" name="back" value="${back}">
    ${buttons}
  </form>`;
}
