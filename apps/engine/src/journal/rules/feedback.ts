import type { Feedback } from "../../api/records.js";
import type { Draft } from "../draft.js";
import type { LabelRow, NewAuditEntry } from "../rows.js";
import { STATEMENTS } from "../statements.js";
import { audit } from "./audit.js";
import { type LedgerUpdate, updateLedger } from "./ledgers.js";
import { saveLabel } from "./writes.js";

export interface FeedbackChange extends Pick<Feedback, "step" | "user"> {
  /** Undefined takes that person's feedback back. */
  readonly given: Feedback | undefined;
  /** The steps whose labels may change. */
  readonly steps: readonly string[];
  /** Their labels, from the feedback that stands afterwards. */
  labelsOf(standing: (step: string | null) => Feedback | undefined): readonly LabelRow[];
  readonly audit: NewAuditEntry;
  readonly ledgers?: readonly LedgerUpdate[];
}

/** Each person has one say on a run or a step. The latest is the row, and holds the others. Gives whether it changed. */
export function changeFeedback(draft: Draft, runId: string, change: FeedbackChange): boolean {
  const keyOf = (step: string | null): string => `${runId} ${step ?? ""}`;
  const [key, place] = [keyOf(change.step), [runId, change.step ?? ""]];
  const { others = [], ...latest } = draft.feedback.get(key) ?? {};
  const before = draft.feedback.has(key) ? [latest as Feedback, ...others] : [];
  const kept = before.filter(({ user }) => user !== change.user);
  if (!draft.runs.has(runId) || (!change.given && kept.length === before.length)) return false;

  const [first, ...rest] = change.given ? [change.given, ...kept] : kept;
  const row = first && (rest.length > 0 ? { ...first, others: rest } : first);
  draft.put(STATEMENTS.deleteFeedback, key, place);
  if (row) {
    draft.feedback.set(key, row);
    draft.put(STATEMENTS.insertFeedback, key, [...place, JSON.stringify(row)]);
  } else {
    draft.feedback.delete(key);
    draft.drop(STATEMENTS.insertFeedback, key);
  }
  draft.put(STATEMENTS.noteMarks, runId, [runId]);
  for (const step of change.steps) {
    draft.put(STATEMENTS.deleteLabel, keyOf(step), [runId, step]);
    draft.drop(STATEMENTS.saveLabel, keyOf(step));
  }
  for (const label of change.labelsOf((step) => draft.feedback.get(keyOf(step)))) saveLabel(draft, label);
  audit(draft, change.audit);
  for (const update of change.ledgers ?? []) updateLedger(draft, update);
  return true;
}
