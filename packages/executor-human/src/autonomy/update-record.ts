import { type Case, type Change, countAnswer, readTrackRecord, withdraw, withdrawalChange } from "@stepgate/autonomy";
import type { JsonValue, LedgerChange, LedgerEvent } from "@stepgate/core";
import type { Verdict } from "../approval/approval-data.js";

/** What a person's answer, or a mark on the run, does to an approval's track record. */
export function updateRecord(ledger: JsonValue | undefined, event: LedgerEvent): LedgerChange | undefined {
  const record = readTrackRecord(ledger);
  const { step, run_id, at } = event;
  const entry = event.entry as unknown as Case;
  if (event.type === "answer") {
    const isRejected = (event.wait.value as Verdict).decision !== "approved";
    const change = countAnswer(record, entry, { isRejected, at, run_id });
    return change.isWithdrawn
      ? asLedgerChange(withdrawalChange(change.record, step, entry.allowed))
      : toLedgerChange(change);
  }
  // What was approved before an earlier withdrawal says nothing against the evidence gathered since.
  if (event.outcome !== "incorrect" || entry.route !== "autonomy" || entry.withdrawals !== record.withdrawals)
    return undefined;
  const reason = "A run that it had approved was marked incorrect.";
  return asLedgerChange(
    withdrawalChange(withdraw(record, { at, cause: "feedback", reason, by: event.by, run_id }), step, true),
  );
}

export function toLedgerChange({ record, earned }: Change): LedgerChange {
  return asLedgerChange({ value: record, audit: earned && { action: "autonomy_earned", detail: earned } });
}

/** A track record is JSON, but its lists are read-only. */
function asLedgerChange(change: Omit<LedgerChange, "value"> & { readonly value: object }): LedgerChange {
  return change as LedgerChange;
}
