import { setTimeout as pause } from "node:timers/promises";
import type { RunLogEntry } from "@stepgate/engine";
import { type SSEStreamingApi, streamSSE } from "hono/streaming";
import { isMoving } from "../parts/status.js";
import { notFound, type PageRoute, param, query, type Visit } from "../visit.js";
import type { RunView } from "./run-view.js";

// The stream says only that something changed. The script then fetches the page again, so there is one way to draw a
// run, and the reader's role is checked each time.

const TICK_MS = 200;
/** A child's approval, a vote that settles nothing and a pause do not change the run itself, so they are looked for. */
const TICKS_A_LOOK = 10;
/** Keeps proxies from closing a quiet stream, and the timeline moving. */
const TICKS_A_HEARTBEAT = 100;

export const liveRoute: PageRoute = { method: "GET", path: "/runs/:id/live", access: "viewer", handle: follow };

export function liveAddress({ visit, run }: RunView, lastSeen: RunLogEntry | undefined): string | undefined {
  // The stream ends with an interruption, but someone else may resume or cancel the run.
  if (run.status === "interrupted") return "poll";
  return isMoving(run.status) ? visit.links.to(["runs", run.id, "live"], { after: lastSeen?.sequence }) : undefined;
}

async function follow(visit: Visit): Promise<Response> {
  const { engine, http } = visit;
  const id = param(visit, "id");
  if (!(await engine.getRunPipeline(id))) notFound(`There is no run ${id}.`);
  http.header("X-Accel-Buffering", "no");
  // Nothing reads the body of a reply to HEAD, so nothing would end its stream.
  if (http.req.method === "HEAD") return http.body(null, 200, { "Content-Type": "text/event-stream" });
  return streamSSE(http, (stream: SSEStreamingApi) => announceChanges(visit, id, stream));
}

async function announceChanges(visit: Visit, id: string, stream: SSEStreamingApi): Promise<void> {
  const stop = new AbortController();
  stream.onAbort(() => stop.abort());
  const after = Math.max(0, Math.trunc(Number(query(visit, "after"))) || 0);
  let hasChanged = false;

  async function watch(): Promise<void> {
    for await (const _update of visit.server.followRun(id, after, stop.signal)) hasChanged = true;
  }

  async function tell(): Promise<void> {
    const { engine } = visit;
    let lastSeen = "[[],[]]";
    for (let tick = 1; ; tick++) {
      await pause(TICK_MS, undefined, { signal: stop.signal, ref: false });
      if (tick % TICKS_A_LOOK === 0) {
        const seen = JSON.stringify(
          await Promise.all([engine.listWaits({ run_id: id, limit: 10 }), engine.listPauses()]),
        );
        hasChanged ||= seen !== lastSeen;
        lastSeen = seen;
      }
      if (!hasChanged && tick % TICKS_A_HEARTBEAT !== 0) continue;
      hasChanged = false;
      await stream.writeSSE({ data: "changed" });
    }
  }

  // However it ends, the page looks once more: that shows it the end of the run, or the error.
  await Promise.race([watch(), tell()]).catch(() => {});
  stop.abort();
  await stream.writeSSE({ data: "changed", retry: 1000 });
}
