import { html } from "hono/html";
import { type Content, link, notice } from "../parts/elements.js";
import type { RunView } from "../run/run-view.js";

/** On a replay's own page, which would otherwise read as a run of a shorter pipeline. */
export function replayNotice({ visit: { links }, run, definition: { replay } }: RunView): Content {
  if (!replay || !run.replay_of) return undefined;
  const without = replay.left_out.length > 0 && `, without its ${replay.left_out.join(" and ")}`;
  return notice(
    "idle",
    html`<b>This is a replay.</b> It runs only <b>${replay.step}</b>${replay.model && ` with the model ${replay.model}`}${without},
      on the context of ${link(links.run(run.replay_of), "an earlier run")}. It never counts as evidence.
      ${link(links.to(["replays", run.id]), "Compare old and new")}`,
  );
}
