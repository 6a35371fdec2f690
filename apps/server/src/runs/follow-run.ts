import { createHash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { RunStatus } from "@stepgate/core";
import type { Engine } from "@stepgate/engine";
import type { RunUpdate } from "../server-context.js";

/** How soon a change is seen when another process made it. */
const POLL_MS = 500;
/** The least time between two readings, so that a busy run costs a follower little. */
const GATHER_MS = 40;
const LOG_PAGE = 500;

export function hasEnded(status: RunStatus): boolean {
  return status !== "queued" && status !== "running" && status !== "waiting";
}

/**
 * All that it gives is read from the database, and the engine's events only say when to look. So nothing is missed or
 * given twice, whichever process advances the run, and a slow reader holds no backlog.
 */
export async function* followRun(
  engine: Engine,
  runId: string,
  afterSequence: number,
  signal: AbortSignal,
): AsyncGenerator<RunUpdate> {
  let changed = false;
  let wake = (): void => {};
  const unsubscribe = engine.subscribe((event) => {
    if (event.run_id !== runId) return;
    changed = true;
    wake();
  });
  const onAbort = (): void => {
    unsubscribe();
    wake();
  };
  signal.addEventListener("abort", onAbort);

  const read = engine.watchRun(runId);
  const sent = new Map<string, string>();
  const isNew = (key: string, value: object): boolean => {
    // The event may be large, and never changes.
    const json = JSON.stringify({ ...value, normalised_context: undefined });
    const [before, now] = [sent.get(key), createHash("sha256").update(json).digest("base64")];
    sent.set(key, now);
    return before !== now;
  };

  try {
    for (let after = afterSequence; !signal.aborted; ) {
      changed = false;
      const record = await read();
      if (!record) return;
      const { steps, ...run } = record;
      if (sent.size === 0 && isNew("run", run)) yield { type: "run", run };
      for (const step of steps) if (isNew(`step ${step.name}`, step)) yield { type: "step", step };
      for (let count = LOG_PAGE; count === LOG_PAGE; ) {
        const entries = await engine.getRunLog(runId, { after, limit: LOG_PAGE });
        for (const entry of entries) yield { type: "log", entry };
        [count, after] = [entries.length, entries.at(-1)?.sequence ?? after];
      }
      // Last, so that whoever stops at the run's end has seen all before it.
      if (isNew("run", run)) yield { type: "run", run };
      if (hasEnded(run.status)) return;

      await sleep(GATHER_MS);
      if (changed || signal.aborted) continue;
      let timer: NodeJS.Timeout | undefined;
      await new Promise<void>((resolve) => {
        wake = resolve;
        timer = setTimeout(resolve, POLL_MS);
      });
      clearTimeout(timer);
    }
  } catch (error) {
    // The engine may close in the same moment as the server.
    if (!signal.aborted) throw error;
  } finally {
    signal.removeEventListener("abort", onAbort);
    unsubscribe();
  }
}
