import type { JsonValue, Wait } from "@stepgate/core";
import { isoTime } from "../clock.js";
import { readWait } from "../columns.js";
import type { WaitChange } from "../commands.js";
import type { Draft, WaitState } from "../draft.js";
import type { WaitRow } from "../rows.js";
import { STATEMENTS } from "../statements.js";
import { audit } from "./audit.js";

/** How long a wait's notice is held back for an announcement on its way, or for another process that took it. */
const NOTICE_DELAY_MS = 30_000;

/** Closes those of one run's waits that are open. Each then owes its executor a notice. */
export function closeWaits(draft: Draft, waits: readonly WaitState[], status: Exclude<Wait["status"], "open">): void {
  const open = waits.filter((wait) => wait.status === "open");
  for (const wait of open) {
    const notice_at = draft.now + (wait.announced ? 0 : NOTICE_DELAY_MS);
    draft.updateWait(wait, { status, closed_at: isoTime(draft.now), notice_at });
    draft.noteChange(wait.run_id, wait.token);
  }
  if (open[0]) draft.effects.closedWaits.push(open[0].run_id);
}

export function expireWaits(draft: Draft, runId: string): void {
  const now = isoTime(draft.now);
  const overdue = draft.waitsOf(runId).filter(({ expires_at }) => expires_at !== null && expires_at <= now);
  closeWaits(draft, overdue, "expired");
}

/** Lets `decide` act on a wait that is open and not overdue. Gives whether it did. */
export function answer(draft: Draft, wait: WaitState, decide: (wait: WaitRow) => WaitChange): boolean {
  expireWaits(draft, wait.run_id);
  if (wait.status !== "open") return false;
  const { data, settleWith, log, audit: entry } = decide(readWait(wait));
  audit(draft, entry);
  draft.updateWait(wait, {
    data: data === undefined ? wait.data : JSON.stringify(data),
    value: JSON.stringify(settleWith ?? null),
  });
  draft.put(STATEMENTS.appendLog, undefined, [wait.run_id, JSON.stringify(log)]);
  if (settleWith !== undefined) closeWaits(draft, [wait], "settled");
  return true;
}

export function announce(draft: Draft, wait: WaitState, receipt: JsonValue): void {
  const notice_at = wait.status === "open" ? null : draft.now;
  draft.updateWait(wait, { announced: 1, receipt: JSON.stringify(receipt), notice_at });
  draft.noteChange(wait.run_id, wait.token);
}

/** Gives whether the wait's notice was due. It is then offered again only after a while. */
export function takeNotice(draft: Draft, wait: WaitState): boolean {
  if (wait.notice_at === null || wait.notice_at > draft.now) return false;
  draft.updateWait(wait, { notice_at: draft.now + NOTICE_DELAY_MS });
  return true;
}
