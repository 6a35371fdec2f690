import { randomUUID } from "node:crypto";
import type { AuditNote, JsonValue, LedgerChange } from "@stepgate/core";
import { toPlainData } from "@stepgate/core/host";
import type { LedgerName } from "../../api/ledger.js";
import type { Author, NewAuditEntry } from "../../journal/rows.js";
import type { LedgerUpdate } from "../../journal/rules/ledgers.js";
import type { Services } from "./services.js";

/** Who makes a change, and in which run. */
export type Occasion = Author & { readonly run_id: string | null };

/** `change` runs in a transaction that other runs share, so if it throws, `onError` hears of that and nothing changes. */
export function toLedgerUpdate(
  services: Services,
  name: LedgerName,
  occasion: Occasion,
  change: (value: JsonValue | undefined) => LedgerChange | undefined,
  onError: (error: unknown) => void,
): LedgerUpdate {
  const now = services.clock.now();
  const decide: LedgerUpdate["decide"] = (before) => {
    const { value, audit, notify } = change(before) ?? {};
    if (value === undefined) return undefined;
    const message = services.variables.secrets.maskText(String(notify?.message));
    const timing = { fired_at: now, due_at: now, sent: [] };
    return {
      value: toPlainData(value, "The ledger", services.limits),
      audit: audit && toAuditEntry(services, name, occasion, audit),
      notice: notify && { id: randomUUID(), key: String(notify.key), message, run_id: occasion.run_id, ...timing },
    };
  };
  return {
    name,
    decide(before) {
      try {
        return decide(before);
      } catch (error) {
        return void onError(error);
      }
    },
  };
}

export function toAuditEntry(
  { variables, limits }: Services,
  { pipeline, step }: Omit<LedgerName, "executor">,
  occasion: Occasion,
  { action, detail }: AuditNote,
): NewAuditEntry {
  const masked = variables.secrets.mask(toPlainData({ ...detail, step }, "The audit entry", limits));
  return { ...occasion, action: String(action), pipeline, detail: masked as NewAuditEntry["detail"] };
}
