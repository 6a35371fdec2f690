import { setTimeout as sleep } from "node:timers/promises";
import type { ResponseFrame, RpcSocket } from "@stepgate/agent-socket";
import type { ExecutionContext } from "@stepgate/core";
import { isRecord } from "@stepgate/core/host";
import type { Connection } from "./connector.js";
import { findTurn, readHistory, replayRows, resultOfTurn, type Turn } from "./history.js";
import { explainRequestRefusal } from "./refusals.js";
import type { RunRecorder } from "./run-recorder.js";
import { type RunResult, resultOfFrame } from "./run-result.js";

const STARTS_PER_ATTEMPT = 20;
const WAIT_MS = 30_000;
const POLL_MS = 1000;
const REPEAT_MS = 200;
/** How long a run that looks new may take over its last frame, once OpenClaw says that it has ended. */
const LAST_FRAME_MS = 5000;

export interface AgentRequest {
  readonly agentId: string;
  readonly sessionKey: string;
  readonly message: string;
  readonly model: string | undefined;
  readonly thinking: string | undefined;
  /** In seconds. It ends the run even if this process dies. */
  readonly timeout: number;
}

/** One attempt of a step on OpenClaw: a new run, or one that was started before a crash. */
export class RemoteRun {
  /** OpenClaw's id for the run. It starts as the idempotency key. */
  runId = "";
  /** Whether OpenClaw may be working on it. */
  mayBeRunning = false;
  /** The id of an `agent` request that has had no response yet. */
  unanswered: string | undefined;
  #sawItRun = false;

  constructor(
    readonly request: AgentRequest,
    private readonly context: ExecutionContext,
    private readonly recorder: RunRecorder,
  ) {}

  async complete(connection: Connection, signal: AbortSignal): Promise<RunResult> {
    const { socket, hello } = connection;
    // OpenClaw remembers a key for five minutes and until it restarts. From protocol 4, its history does so for good.
    const keysInHistory = hello.protocol >= 4 && hello.features?.methods?.includes("chat.history");
    const earlier = keysInHistory ? await this.#findEarlierTurn(socket, signal) : undefined;
    if (earlier && !earlier.aborted) return this.#followTurn(socket, earlier, signal);

    // An engine that shuts down aborts its runs. When the step is then repeated, there is nothing to rejoin.
    const keys = this.#keysOf(this.context.attempt);
    for (const key of keys.slice(earlier ? keys.indexOf(earlier.key) + 1 : 0)) {
      this.runId = key;
      const result = resultOfFrame(await this.#call(connection, signal), this.recorder);
      if (result.aborted && !this.#sawItRun) continue;
      const turn = result.keyWasUsed ? await this.#findEarlierTurn(socket, signal) : undefined;
      return turn ? this.#followTurn(socket, turn, signal) : result;
    }
    return { texts: [], failure: `its run was aborted on OpenClaw ${keys.length} times.` };
  }

  /** OpenClaw gives a used key its stored result, errors too, so each retry and each start after an abort needs its own. */
  #keysOf(attempt: number): string[] {
    const first = `${this.context.idempotencyKey}-${attempt}`;
    return Array.from({ length: STARTS_PER_ATTEMPT }, (_, index) => (index === 0 ? first : `${first}.${index}`));
  }

  /** This attempt's own turn, or an earlier attempt's that OpenClaw resumed after a restart had failed that attempt. */
  async #findEarlierTurn(socket: RpcSocket, signal: AbortSignal): Promise<Turn | undefined> {
    const history = await readHistory(socket, this.request.sessionKey, signal);
    const { attempt } = this.context;
    for (let owner = attempt; owner > 0; owner--) {
      const turn = this.#keysOf(owner)
        .flatMap((key) => findTurn(history, key) ?? [])
        .at(-1);
      if (!turn) continue;
      // Only one attempt takes a resumed turn, so that a bad answer in it cannot fail all the retries.
      const taker = turn.resumed ? await this.context.once(`resumed:${turn.key}`, () => attempt) : owner;
      return owner === attempt || taker === attempt ? turn : undefined;
    }
    return undefined;
  }

  async #followTurn(socket: RpcSocket, first: Turn, signal: AbortSignal): Promise<RunResult> {
    this.context.logger.info("Rejoined a run that OpenClaw already had", { openclaw_run_id: first.runId });
    let replayed = 0;
    for (let turn: Turn | undefined = first; turn; ) {
      this.runId = turn.runId;
      this.mayBeRunning = turn.running;
      replayRows(turn.rows.slice(replayed), this.recorder);
      replayed = turn.rows.length;
      if (!turn.running) return resultOfTurn(turn);
      await sleep(POLL_MS, undefined, { signal });
      turn = findTurn(await readHistory(socket, this.request.sessionKey, signal), first.key);
    }
    return { texts: [], failure: "its run is no longer in OpenClaw's history." };
  }

  /** Gives the run's last frame. A repeated key gets none, so then it waits for the end and asks again. */
  async #call({ socket, hello, openedAt }: Connection, signal: AbortSignal): Promise<ResponseFrame> {
    const { runId } = this;
    const calls = new Set<string>();
    let waitId: string | undefined;
    let repeat: NodeJS.Timeout | undefined;
    let looksNew = false;
    const ask = (): void => {
      this.unanswered = socket.send("agent", { ...this.request, idempotencyKey: runId });
      calls.add(this.unanswered);
    };
    const wait = (): void => {
      waitId = socket.send("agent.wait", { runId, timeoutMs: WAIT_MS });
    };

    signal.throwIfAborted();
    this.mayBeRunning = true;
    ask();
    try {
      for (;;) {
        const frame = await socket.next(signal);
        const { status, stream, data, acceptedAt, endedAt } = frame.payload;
        if (frame.type === "event") {
          // Other clients' runs are broadcast too.
          const isOurs = frame.event === "agent" && frame.payload.runId === runId;
          if (isOurs && isRecord(data)) this.recorder.hear(stream, data, hello.protocol);
        } else if (frame.id === waitId) {
          if (!frame.ok && !looksNew) throw explainRequestRefusal(frame.error);
          if (status === "timeout" && endedAt === undefined) repeat = setTimeout(wait, REPEAT_MS);
          else if (frame.ok) repeat = setTimeout(ask, looksNew ? LAST_FRAME_MS : REPEAT_MS);
        } else if (calls.has(frame.id)) {
          this.unanswered = undefined;
          if (frame.ok && (status === "accepted" || status === "in_flight")) {
            this.#sawItRun = true;
            looksNew = status === "accepted" && !(Number(acceptedAt) < openedAt);
            // Protocol 3 says "accepted" to a repeat as well.
            if (status === "in_flight" || hello.protocol < 4) wait();
            continue;
          }
          this.mayBeRunning = false;
          if (frame.ok || status !== undefined) return frame;
          throw explainRequestRefusal(frame.error, this.request.agentId);
        }
      }
    } finally {
      clearTimeout(repeat);
    }
  }
}
