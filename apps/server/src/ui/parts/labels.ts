import { html } from "hono/html";
import type { Links, Query } from "../links.js";
import { type Content, link } from "./elements.js";
import { count, shorten } from "./format.js";

const IN_A_ROW = 3;
const LONGEST_LINKED = 1000;
/** These most often say what a run is about. */
const USUAL = ["service", "app", "host", "instance", "environment", "env", "alertname", "job", "namespace", "cluster"];

/** A search of the runs, which a label's link narrows. */
export type Search = Query & { readonly label?: readonly string[] };

/** A label that the search form could not hold as it is gets no link, as that would find nothing. */
export function labelLink(links: Links, name: string, value: string, text: string, search: Search = {}): Content {
  const label = `${name}=${value}`;
  if (!/^[^=]+$/.test(name) || /^\s|\s$|[\r\n]/.test(label) || label.length > LONGEST_LINKED) return text;
  return link(
    links.to(["runs"], { ...search, label: [...new Set([...(search.label ?? []), label])] }),
    text || "(empty)",
  );
}

/** For a row: those that were searched for, then the usual ones, then any. The severity has a tag of its own. */
export function mainLabels(links: Links, labels: Readonly<Record<string, string>>, search: Search = {}): Content {
  const wanted = (search.label ?? []).map((label) => label.split("=")[0] as string);
  const known = [...wanted, ...USUAL].filter((name) => Object.hasOwn(labels, name));
  const names = [...new Set([...known, ...Object.keys(labels).filter((name) => name !== "severity")])];
  const shown = names.slice(0, IN_A_ROW).map((name) => {
    const value = labels[name] ?? "";
    const text = `${shorten(name, 30)}=${shorten(value, 40)}`;
    return html`<span class="label">${labelLink(links, name, value, text, search)}</span> `;
  });
  return [shown, names.length > IN_A_ROW && html`<span>+${count(names.length - IN_A_ROW)}</span>`];
}
