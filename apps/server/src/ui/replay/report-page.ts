import type { ReplayReport, ReplayTotals } from "@stepgate/reports";
import { html } from "hono/html";
import { costText } from "../insights/wording.js";
import { actorName } from "../parts/actor.js";
import { type Content, card, empty, link, notice, tag, time } from "../parts/elements.js";
import { count, plural, score, shorten } from "../parts/format.js";
import { heading, page } from "../parts/layout.js";
import type { Visit } from "../visit.js";
import { sampleCard, sampleTitle } from "./sample.js";

export function reportPage(visit: Visit, report: ReplayReport): Promise<Response> {
  const { links } = visit;
  const { id, pipeline, step, model, started_at, started_by, totals, samples, notes } = report;
  const replayed = samples.filter((sample) => sample.new !== null);
  const left = samples.flatMap((sample) =>
    sample.new === null
      ? html`<li>${sampleTitle(visit, sample)}<p class="small">${shorten(sample.cause ?? "", 2000)}</p></li>`
      : [],
  );
  const here = links.to(["replays", id ?? ""]);
  const body = [
    heading(
      `Replay of ${step}`,
      html`${link(links.pipeline(pipeline), pipeline)} · ${link(links.to(["pipelines", pipeline, "replay"]), "Replays")}`,
      html`${model && tag(model)}${started_at && html`<span>Started ${time(started_at)}${started_by && ` by ${actorName(started_by)}`}</span>`}`,
    ),
    samples.length === 0 && empty("The pipeline has no runs yet, so there is nothing to replay."),
    id === null && samples.length > 0 && notice("warn", "None of these runs can be rebuilt, so nothing was started."),
    totals.unfinished > 0 &&
      notice(
        "busy",
        `${count(totals.unfinished)} of ${plural(replayed.length, "replay")} ${totals.unfinished === 1 ? "has" : "have"} not finished.`,
      ),
    totals.compared > 0 && summary(totals, notes),
    replayed.map((sample) => sampleCard(visit, sample, here)),
    left.length > 0 && card("Not replayed", html`<ul class="list">${left}</ul>`),
  ];
  const live = totals.unfinished > 0 ? "poll" : undefined;
  return page(visit, { title: `Replay of ${step} in ${pipeline}`, section: "Pipelines", live, body });
}

function summary(totals: ReplayTotals, notes: readonly string[]): Content {
  const row = (name: string, show: (side: ReplayTotals["old"]) => string): Content =>
    html`<tr><th scope="row">${name}</th><td>${show(totals.old)}</td><td>${show(totals.new)}</td></tr>`;
  const ifAny = (name: string, verdict: "stopped" | "failed" | "skipped"): Content =>
    totals.old[verdict] + totals.new[verdict] > 0 && row(name, (side) => count(side[verdict]));
  const mean = (value: number | null): string => (value === null ? "–" : score(value));
  const labels = (side: ReplayTotals["old"]): string =>
    Object.entries(side.labels)
      .flatMap(([label, total]) => (total > 0 ? `${count(total)} ${label}` : []))
      .join(", ") || "None";
  const title = `The verdict changed in ${count(totals.changed)} of ${plural(totals.compared, "run")}`;
  const table = html`<table class="compared">
    <thead><tr><td></td><th scope="col">Old</th><th scope="col">New</th></tr></thead>
    <tbody>
      ${row("Passed", ({ passed }) => count(passed))}
      ${row("Tripped the gate", ({ tripped }) => count(tripped))}
      ${ifAny("Stopped", "stopped")}
      ${ifAny("Failed", "failed")}
      ${ifAny("Skipped", "skipped")}
      ${row("Mean confidence", (side) => mean(side.mean_confidence))}
      ${row("Mean trust", (side) => mean(side.mean_trust))}
      ${row("Labels", labels)}
      ${row("Tokens", ({ tokens }) => count(tokens))}
      ${row("Cost", costText)}
    </tbody>
  </table>`;
  return card(title, [table, notes.map((note) => html`<p class="quiet small">${note}</p>`)], "totals");
}
