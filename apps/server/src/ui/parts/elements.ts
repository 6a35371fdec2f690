import { html } from "hono/html";
import { asText, count, shorten, utcTime } from "./format.js";

export type Html = ReturnType<typeof html>;
/** What a template can hold. Text is escaped, and the empty values leave nothing. */
export type Content = Html | string | false | null | undefined | readonly Content[];
export type Tone = "good" | "wait" | "warn" | "bad" | "busy" | "idle";

export function notice(tone: Tone, content: Content): Html {
  return html`<p class="notice ${tone}" role="${tone === "bad" ? "alert" : "status"}">${content}</p>`;
}

export function card(title: string, content: Content, id = title.toLowerCase().replaceAll(" ", "-")): Html {
  return html`<section class="card stack" id="${id}"><h2>${title}</h2>${content}</section>`;
}

export function empty(content: Content): Html {
  return html`<p class="card empty">${content}</p>`;
}

export function link(address: string, content: Content): Html {
  return html`<a href="${address}">${content}</a>`;
}

export function tag(text: string, tone: Tone = "idle"): Html {
  return html`<span class="tag ${tone}">${text}</span>`;
}

/**
 * The script gives the date and the time in the reader's zone. `relative` also says "5 minutes ago" and keeps that true,
 * `clock` is for rows, and `exact` adds the year and the zone's name.
 */
export function time(iso: string, form: "relative" | "clock" | "exact" = "relative"): Html {
  return html`<time class="${form}" datetime="${iso}">${utcTime(iso, form === "clock")}</time>`;
}

/** A sentence of the engine's, with the times in it shown like any other. Not for outside data, which must stay as it is. */
export function withTimes(text: string): Content {
  const parts = text.split(/(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z)/);
  return parts.map((part, index) => (index % 2 === 1 ? time(part, "exact") : part));
}

/** Names and values. A row with no value is left out. */
export function facts(rows: readonly (readonly [string, Content])[]): Content {
  const given = rows.filter(([, value]) => value);
  const items = given.map(([name, value]) => html`<div><dt>${name}</dt><dd>${value}</dd></div>`);
  return given.length > 0 && html`<dl class="facts">${items}</dl>`;
}

export function fold(id: string, title: Content, content: Content, isOpen = false): Html {
  return html`<details class="fold" id="${id}" ${isOpen && "open"}><summary>${title}</summary>${content}</details>`;
}

/** A long text is cut, and says so. `whole` is where all of it can be read. */
export function textBlock(value: unknown, limit = 200_000, whole?: string): Html {
  const text = asText(value);
  const cut = html`<p class="quiet small">The first ${count(limit)} of ${count(text.length)} characters.
    ${whole && link(whole, "Show all")}</p>`;
  // A parser drops a line break that comes straight after <pre>, but not one after <code>.
  return html`<pre tabindex="0"><code>${shorten(text, limit)}</code></pre>${text.length > limit && cut}`;
}

export function select(name: string, choices: readonly string[], chosen: string | undefined, any?: string): Html {
  const options = choices.map(
    (choice) => html`<option value="${choice}" ${choice === chosen && "selected"}>${choice}</option>`,
  );
  return html`<select name="${name}">${any && html`<option value="">${any}</option>`}${options}</select>`;
}

export function pager(current: number, hasMore: boolean, addressOf: (page: number) => string): Content {
  if (current === 1 && !hasMore) return undefined;
  return html`<nav class="row pager" aria-label="Pages">
    ${current > 1 && html`<a class="button" rel="prev" href="${addressOf(current - 1)}">Previous</a>`}
    <span class="quiet">Page ${current}</span>
    ${hasMore && html`<a class="button" rel="next" href="${addressOf(current + 1)}">Next</a>`}
  </nav>`;
}
