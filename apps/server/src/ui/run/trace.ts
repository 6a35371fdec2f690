import type { RunLogEntry } from "@stepgate/engine";
import { html } from "hono/html";
import { type Html, type Tone, tag, time } from "../parts/elements.js";
import { asText, fieldsOf, shorten } from "../parts/format.js";

interface Line {
  readonly label: string;
  readonly tone?: Tone;
  readonly title?: unknown;
  readonly prose?: unknown;
  readonly code?: unknown;
}

/** A step's agent events, log lines and answers, the oldest first. */
export function traceList(entries: readonly RunLogEntry[], limit: number): Html {
  const items = entries.map((entry) => {
    const { label, tone, title, prose, code } = describe(entry);
    const [heading, words, block] = [title, prose, code].map((value) => shorten(asText(value), limit));
    // A reviewer's events are stored with the step that it reviews.
    const call = asText(fieldsOf(entry.data).call);
    return html`<li id="log-${entry.sequence}">
      <div class="spread"><span>${tag(shorten(label, 40), tone)} <b>${heading}</b> <span class="quiet small">${call}</span></span><span class="quiet small">${time(entry.at, "clock")}</span></div>
      ${words && html`<p class="text">${words}</p>`}
      ${block && html`<pre tabindex="0"><code>${block}</code></pre>`}
    </li>`;
  });
  return html`<ol class="list trace">${items}</ol>`;
}

/** An entry in a line, to say what a running step is doing. */
export function traceHeadline(entry: RunLogEntry): string {
  const { label, title, prose } = describe(entry);
  return [label, asText(title) || asText(prose)].filter(Boolean).join(": ");
}

function describe(entry: RunLogEntry): Line {
  const data = fieldsOf(entry.data);
  if (entry.type === "answer") {
    const who = asText(data.user ?? data.guest) || "Someone";
    const tone = data.outcome === "refused" ? "warn" : "busy";
    // The message for a deciding vote holds everyone's comments, which would read as this person's.
    const prose = data.outcome === "settled" && "decision" in fieldsOf(data.value) ? undefined : data.message;
    return { label: "answer", tone, title: `${who}, via ${asText(data.via)}`, prose, code: data.value };
  }
  if (entry.type === "log") {
    const { level, message, ...others } = data;
    const tone = level === "error" ? "bad" : level === "warn" ? "warn" : "idle";
    return { label: asText(level) || "log", tone, prose: message, code: unlessEmpty(others) };
  }
  const { type, name, content, input, is_error, call: _call, ...others } = data;
  const label = asText(type).replaceAll("_", " ");
  if (type === "text" || type === "thinking") return { label, prose: content };
  if (type === "tool_call") return { label, tone: "busy", title: name, code: JSON.stringify(input) };
  if (type === "tool_result")
    return { label: is_error ? "tool error" : label, tone: is_error ? "bad" : "idle", title: name, code: content };
  const tone = type === "llm_call" ? "idle" : "warn";
  return {
    label,
    tone,
    title: name,
    prose: content,
    code: unlessEmpty(input === undefined ? others : { input, ...others }),
  };
}

function unlessEmpty(fields: object): string | undefined {
  return Object.keys(fields).length > 0 ? JSON.stringify(fields) : undefined;
}
