import { html } from "hono/html";
import { type Content, fold } from "../parts/elements.js";
import { count, plural, shorten } from "../parts/format.js";

const OPEN_UP_TO = 30;
const MAX_LINES = 1000;
const MAX_LINE_LENGTH = 1000;
const CLASSES: Readonly<Record<string, string>> = { "+": "good", "-": "bad", "@": "quiet" };

/** A unified diff. The signs stay, so that it reads without colour too. */
export function diffBlock(id: string, diff: string): Content {
  if (diff === "") return undefined;
  const all = diff.replace(/\r?\n$/, "").split(/\r?\n/);
  // What stands before the first hunk only names the file.
  const lines = all.slice(
    Math.max(
      0,
      all.findIndex((line) => line.startsWith("@@")),
    ),
  );
  const total = (sign: string): number => lines.filter((line) => line.startsWith(sign)).length;
  const shown = lines
    .slice(0, MAX_LINES)
    .map((line) => html`<span class="${CLASSES[line.charAt(0)]}">${shorten(line, MAX_LINE_LENGTH)}\n</span>`);
  const block = html`<pre class="diff" tabindex="0"><code>${shown}</code></pre>
    ${lines.length > MAX_LINES && html`<p class="quiet small">The first ${count(MAX_LINES)} of ${count(lines.length)} lines. <code>GET /audit</code> gives the rest.</p>`}`;
  return fold(
    id,
    `${plural(total("+"), "line")} added, ${count(total("-"))} removed`,
    block,
    lines.length <= OPEN_UP_TO,
  );
}
