import { isRecord } from "@stepgate/core/host";
import { unpack } from "../../masking/masks.js";
import type { Session } from "../session/session.js";
import { reportUndelivered } from "./queue.js";

/** Whether all that the run is doing is to announce waits, which can take long when many go to one place. */
export function onlyAnnounces({ history }: Session): boolean {
  const waits = history.openIds.flatMap((id) => history.waits.byId.get(id) ?? []);
  const announcing = new Set(waits.filter(({ announced }) => !announced).map(({ step }) => step));
  if (announcing.size === 0) return false;
  return [...history.steps.values()].every(
    ({ name, status, call }) => status !== "running" || call === undefined || announcing.has(name),
  );
}

/** Reports each wait that was announced in this session with a receipt whose `status` is `failed`. */
export async function reportFailedAnnouncements(session: Session): Promise<void> {
  const { claim, history, services } = session;
  const earlier = new Set(claim.waits.filter(({ announced }) => announced).map(({ token }) => token));
  for (const known of history.waits.byId.values()) {
    if (earlier.has(known.token)) continue;
    // The history can miss a receipt that came just as its step timed out.
    const wait = known.announced ? known : await services.journal.getWait(known.token).catch(() => undefined);
    const receipt = wait && unpack(wait.receipt).value;
    if (isRecord(receipt) && receipt.status === "failed") reportUndelivered(session, "wait");
  }
}
