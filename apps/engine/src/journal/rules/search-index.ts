import { createHash } from "node:crypto";
import { plainText } from "../columns.js";
import type { Draft } from "../draft.js";
import type { RunRow } from "../rows.js";
import { STATEMENTS } from "../statements.js";

// What a run is found by. It comes from the stored event, so a search cannot confirm a guess at a masked value.

/** Thousands of children can inherit one event, so each stores only this much of it again. */
const CHILD_LABELS = 100;
const CHILD_CHARACTERS = 4_000;
const LONGEST_INDEXED = 200;

export function indexRun(draft: Draft, { id, parent_run_id, normalised_context }: RunRow): void {
  const isChild = parent_run_id !== null;
  const labels = Object.entries(normalised_context.labels ?? {}).slice(0, isChild ? CHILD_LABELS : undefined);
  for (const [key, value] of labels) draft.put(STATEMENTS.insertRunLabel, undefined, [labelTerm(key, value), id]);
  const cut = (text: string): string => (isChild ? text.slice(0, CHILD_CHARACTERS) : text);
  const lines = [normalised_context.summary ?? "", ...labels.map(([key, value]) => `${key}=${value}`)];
  const text = cut(lines.map(cut).join("\n"));
  if (text !== "") draft.put(STATEMENTS.insertRunText, id, [searchText(text), id]);
}

export function labelTerm(key: string, value: string): string {
  const json = JSON.stringify([key, value]);
  return json.length > LONGEST_INDEXED ? createHash("sha256").update(json).digest("base64url") : json;
}

/** The databases fold only some letters. Upper case is used since, unlike lower, it does not depend on the neighbours. */
export function searchText(text: string): string {
  return plainText(text).normalize("NFKC").toUpperCase();
}
