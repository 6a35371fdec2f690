import type { PipelineDefinition, Settings } from "@stepgate/engine";
import { nodesOf, stepsOf } from "@stepgate/engine/internal";
import { html } from "hono/html";
import { type Content, card, time } from "../parts/elements.js";
import { exactDuration, plural } from "../parts/format.js";
import type { Visit } from "../visit.js";

type Guard = Settings["guards"][string];

/** What the config says of each guard that the pipeline's steps list. */
export function guardsCard({ engine }: Visit, definition: PipelineDefinition): Content {
  const listed = new Set(nodesOf(definition).flatMap((node) => stepsOf(node).flatMap(({ guards }) => guards ?? [])));
  const items = Object.entries(engine.settings.guards)
    .filter(([name]) => listed.has(name))
    .map(([name, guard]) => html`<li><b>${name}</b>${rulesOf(guard).map((rule) => rule && html`<p>${rule}</p>`)}</li>`);
  return items.length > 0 && card("Guards", html`<ul class="list">${items}</ul>`);
}

function rulesOf({ rate_limit: limit, freezes = [], requires_approval }: Guard): Content[] {
  return [
    limit &&
      html`At most ${plural(limit.max, "call")} in ${exactDuration(limit.window_seconds)}${limit.key && html` for each <code>${limit.key}</code>`}.`,
    ...freezes.map(({ cron, timezone = "UTC", hours = 0, from, to }) =>
      from && to
        ? html`Frozen from ${time(new Date(from).toISOString(), "exact")} to ${time(new Date(to).toISOString(), "exact")}.`
        : html`Frozen for ${hours} h from each <code>${cron}</code> ${timezone}.`,
    ),
    requires_approval && "A person must have approved an earlier step.",
  ];
}
