import { isStepgateError } from "@stepgate/core";
import { html } from "hono/html";
import { query, type Visit } from "../visit.js";
import { type Content, empty, type Html, link, notice } from "./elements.js";

export const PAGE_SIZE = 50;

/** One page of a list that is filtered by a form and paged by cursor. */
export interface Listing<Item> {
  readonly items: readonly Item[];
  readonly next?: string;
  readonly isFirst: boolean;
  /** Why the filter or the cursor was refused. */
  readonly problem?: { readonly status: 400 | 404; readonly message: string };
}

export async function readListing<Item extends { readonly id: string }>(
  visit: Visit,
  list: (page: { limit: number; cursor: string | undefined }) => Promise<readonly Item[]>,
): Promise<Listing<Item>> {
  const cursor = query(visit, "cursor");
  const isFirst = cursor === undefined && (query(visit, "page") ?? "1") === "1";
  try {
    const found = await list({ limit: PAGE_SIZE + 1, cursor });
    const items = found.slice(0, PAGE_SIZE);
    return { items, isFirst, next: found.length > PAGE_SIZE ? items.at(-1)?.id : undefined };
  } catch (error) {
    if (!isStepgateError(error) || (error.code !== "bad_event" && error.code !== "not_found")) throw error;
    const status = error.code === "bad_event" ? 400 : 404;
    return { items: [], isFirst, problem: { status, message: visit.engine.mask(error.message) } };
  }
}

/** Only the first page updates by itself. On a later one, rows would come and go under a reader who is working through them. */
export function liveOf({ isFirst, problem }: Listing<unknown>): "poll" | undefined {
  return isFirst && !problem ? "poll" : undefined;
}

export function listingBody(
  { items, next, isFirst, problem }: Listing<unknown>,
  addressOf: (cursor?: string) => string,
  rows: Content,
  none: Content,
): Html {
  const pastTheEnd = html`This page is past the end of the list. ${link(addressOf(), "Go to its first page")}`;
  const pages = html`<nav class="row pager" aria-label="Pages">
    ${!isFirst && html`<a class="button" rel="first" href="${addressOf()}">Newest</a>`}
    ${next && html`<a class="button" rel="next" href="${addressOf(next)}">Older</a>`}
  </nav>`;
  return html`<div class="stack" id="results">
    ${!isFirst && items.length > 0 && html`<p class="quiet small">This is a later page, so it does not update by itself.</p>`}
    ${problem ? notice("bad", problem.message) : items.length > 0 ? rows : empty(isFirst ? none : pastTheEnd)}
    ${(next || !isFirst) && pages}
  </div>`;
}
