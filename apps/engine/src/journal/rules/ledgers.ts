import type { JsonValue } from "@stepgate/core";
import type { LedgerName } from "../../api/ledger.js";
import type { Draft } from "../draft.js";
import type { LedgerNotice, LedgerRow, NewAuditEntry } from "../rows.js";
import { STATEMENTS } from "../statements.js";
import { audit } from "./audit.js";

/** A change to a ledger, to be decided inside a command. */
export interface LedgerUpdate {
  readonly name: LedgerName;
  /** The definition of the run that makes it. Only a run can create a ledger. */
  readonly definition?: string;
  decide(value: JsonValue | undefined): { value: JsonValue; audit?: NewAuditEntry; notice?: LedgerNotice } | undefined;
}

/** No name holds a slash. */
export function ledgerKey({ pipeline, step, executor }: LedgerName): string {
  return `${pipeline}/${step}/${executor}`;
}

/** Gives whether anything changed. */
export function updateLedger(draft: Draft, { name, definition: given, decide }: LedgerUpdate): boolean {
  const before = draft.ledgers.get(ledgerKey(name));
  const definition = given ?? before?.definition;
  const change = definition !== undefined && decide(structuredClone(before?.value));
  if (!change) return false;
  const notices = [...(before?.notices ?? []), ...(change.notice ? [change.notice] : [])];
  const { pipeline, step, executor } = name;
  saveLedger(draft, { pipeline, step, executor, value: change.value, definition, notices });
  audit(draft, change.audit);
  draft.effects.hasLedgerNotices ||= change.notice !== undefined;
  return true;
}

export function saveLedger(draft: Draft, row: LedgerRow): void {
  const key = ledgerKey(row);
  const noticeAt = row.notices.length > 0 ? Math.min(...row.notices.map(({ due_at }) => due_at)) : null;
  draft.ledgers.set(key, row);
  draft.put(STATEMENTS.saveLedger, key, [key, row.pipeline, noticeAt, JSON.stringify(row)]);
}
