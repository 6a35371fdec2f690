import { setTimeout as sleep } from "node:timers/promises";
import type { RpcSocket } from "@stepgate/agent-socket";
import type { Logger } from "@stepgate/core";
import type { Connection } from "./connector.js";
import type { RemoteRun } from "./remote-run.js";

const STOP_MS = 8000;
const TRIES = 10;
const PAUSE_MS = 200;

/** Aborts a run, which closing its socket would not. It never throws and takes a bounded time; a failure is logged. */
export async function stopRun(
  run: RemoteRun,
  connection: Connection,
  reconnect: (signal: AbortSignal) => Promise<Connection>,
  logger: Logger,
): Promise<void> {
  const limit = new AbortController();
  const timer = setTimeout(() => limit.abort(new Error(`no answer in ${STOP_MS / 1000} s`)), STOP_MS);
  let second: RpcSocket | undefined;
  try {
    const stopped = await abortOn(connection.socket, run, run.unanswered, limit.signal).catch(async (error: Error) => {
      if (connection.socket.isOpen) throw error;
      second = (await reconnect(limit.signal)).socket;
      return abortOn(second, run, undefined, limit.signal);
    });
    if (!stopped && connection.hello.protocol < 4) throw new Error("this release cannot abort it");
  } catch (error) {
    const fate = `It may go on for up to ${run.request.timeout} s.`;
    logger.warn(`Could not stop run ${run.runId} on OpenClaw (${(error as Error).message}). ${fate}`);
  } finally {
    clearTimeout(timer);
    await second?.close();
  }
}

/** False if OpenClaw found nothing to abort. */
async function abortOn(
  socket: RpcSocket,
  { request, runId }: RemoteRun,
  unanswered: string | undefined,
  signal: AbortSignal,
): Promise<boolean> {
  // An abort that overtakes the start of the run misses it.
  if (unanswered && !(await socket.responseTo(unanswered, signal)).ok) return true;
  for (let tries = 1; ; tries++) {
    const reply = await socket.request("chat.abort", { sessionKey: request.sessionKey, runId }, signal);
    if (reply.ok) return reply.payload.aborted === true;
    // While it sets up a session, OpenClaw refuses and asks for a retry.
    if (tries === TRIES) throw new Error(reply.error.message);
    await sleep(PAUSE_MS, undefined, { signal });
  }
}
