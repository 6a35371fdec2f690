import { isoTime } from "../clock.js";
import { plainText } from "../columns.js";
import type { Draft } from "../draft.js";
import type { NewAuditEntry } from "../rows.js";
import { STATEMENTS } from "../statements.js";

/** A rule calls this beside its own changes, so the entry is stored if and only if they are. */
export function audit(draft: Draft, entry: NewAuditEntry | undefined): void {
  if (!entry) return;
  const { actor, action, via, run_id = null, pipeline = null, detail = {} } = entry;
  const who = [isoTime(draft.now), plainText(actor), plainText(action), plainText(via)];
  draft.put(STATEMENTS.appendAudit, undefined, [...who, run_id, plainText(pipeline), JSON.stringify(detail)]);
}
