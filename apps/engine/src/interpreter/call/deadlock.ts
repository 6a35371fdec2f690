import type { KeyedRun } from "../../journal/commands.js";
import type { Session } from "../session/session.js";

/** How the reason begins with which a run is cancelled to break a cycle. */
export const DEADLOCK = "Deadlock on concurrency keys.";

/** A run that holds a key, and a run below it that queues for the next link's key. */
interface Link {
  readonly holder: KeyedRun;
  readonly queued: KeyedRun;
}

/**
 * A parent keeps its key while its child queues for another, so two trees can wait for each other. A cycle can only
 * close when a child is stored, so its parent looks then. Whoever finds it picks the same run to cancel.
 */
export async function breakDeadlocks(session: Session, childId: string): Promise<void> {
  const { journal, act } = session.services;
  await session.saved();
  for (;;) {
    const cycle = await findCycle(session, childId);
    if (!cycle) return;
    // Ids rise with time, so the holder that began last gives way.
    const victim = cycle.reduce((last, link) => (link.holder.id > last.holder.id ? link : last));
    const links = cycle.map(
      ({ holder, queued }, index) =>
        `Run ${holder.id} of "${holder.pipeline_name}" waits for "${queued.pipeline_name}", whose key run ${cycle[(index + 1) % cycle.length]?.holder.id} holds.`,
    );
    const reason = `${DEADLOCK} ${links.join(" ")} To avoid this cycle, have all pipelines take their keys in one order.`;
    const { id: run_id, pipeline_name: pipeline } = victim.queued;
    const audit = { actor: null, via: "engine", action: "cancel", run_id, pipeline, detail: { reason } };
    act(await session.consult(journal.cancel(run_id, reason, session.now(), { audit })));
  }
}

async function findCycle(session: Session, childId: string): Promise<Link[] | undefined> {
  const seen = new Set<string>();
  const follow = async (queuedId: string): Promise<Link[] | undefined> => {
    const [holder, ...below] = await session.consult(session.services.journal.getKeyHolderTree(queuedId));
    if (!holder || holder.id === queuedId) return undefined;
    const waiting = below.filter(({ status }) => status === "queued");
    const child = waiting.find(({ id }) => id === childId);
    if (child) return [{ queued: child, holder }];
    for (const next of waiting) {
      if (seen.has(next.turn)) continue;
      seen.add(next.turn);
      const rest = await follow(next.id);
      if (rest) return [{ queued: next, holder }, ...rest];
    }
    return undefined;
  };
  return follow(childId);
}
