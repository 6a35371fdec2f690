import { randomUUID } from "node:crypto";
import type { JsonValue } from "@stepgate/core";
import type { Feedback } from "@stepgate/engine";
import {
  type Columns,
  type CreateRequest,
  type CreateResult,
  type Due,
  type DueFilter,
  type Effects,
  isoTime,
  type Journal,
  type LabelRow,
  type Lease,
  noEffects,
  readChild,
  stepValues,
  type WaitChange,
  type WaitRow,
  type Write,
} from "@stepgate/engine/internal";
import { Committer, type Need, type Operation, type Outcome } from "./committer.js";
import { Database } from "./database.js";
import { encodeRun, encodeTime, encodeWrite } from "./encode.js";
import { findDue } from "./find-due.js";
import { Heartbeat } from "./heartbeat.js";
import { PostgresReader, readStoredWait } from "./reader.js";

const TRANSITIONS: ReadonlySet<Write["kind"]> = new Set(["withdraw", "end", "release"]);

export class PostgresJournal extends PostgresReader implements Journal {
  readonly #id: string = randomUUID();
  /** Writes have a connection of their own, which no read can keep busy and whose plans stay warm. */
  readonly #writer: Database;
  readonly #committer: Committer;
  readonly #heartbeat: Heartbeat;
  #closing: Promise<void> | undefined;

  constructor(db: Database) {
    super(db);
    this.#writer = new Database(db.address, 1);
    this.#committer = new Committer(this.#writer, this.#id);
    this.#heartbeat = new Heartbeat(db.address, this.#id);
  }

  async create(request: CreateRequest, now: number): Promise<CreateResult> {
    const { run, claim, attend, maxQueued, identity: given, steps = [] } = request;
    const identity = given && {
      ...given,
      outlivesCancel: given.outlivesCancel ?? false,
      since: given.windowMs === null ? null : isoTime(Math.max(0, now - given.windowMs)),
    };
    const row = encodeRun(run);
    const body = { kind: "create", row, claim, attend, maxQueued, identity, steps: steps.map(stepValues), now };
    const names = identity && [`event ${identity.key}`];
    return (await this.#take<CreateResult>({ body, names, newRuns: [request] })).result;
  }

  async claim(runId: string, attendedOnly: boolean, now: number): ReturnType<Journal["claim"]> {
    const { result, effects } = await this.#take<{ epoch: number; cutOffAt: number | null; resumed: boolean } | null>({
      body: { kind: "claim", run: runId, attendedOnly, ...encodeTime(now) },
    });
    // Read outside the batch, since it can be long. What others change meanwhile also signals the run.
    const history = result && (await this.readHistory(runId));
    if (!result || !history) return undefined;
    const { epoch, ...rest } = result;
    return { ...history, ...rest, lease: { runId, epoch }, effects };
  }

  async record(lease: Lease, writes: readonly Write[], now: number): Promise<Effects> {
    const afterCancel = writes.every(({ kind }) => kind === "release" || kind === "spend");
    const { effects } = await this.#committer.send({
      body: { kind: "record", run: lease.runId, writes: writes.map(encodeWrite), afterCancel, ...encodeTime(now) },
      lease,
      needs: writes.some(({ kind }) => TRANSITIONS.has(kind)) ? ["transition"] : undefined,
      newRuns: writes.flatMap((write) => (write.kind === "child" ? write.child : [])),
    });
    return effects;
  }

  async refresh(lease: Lease, ids: readonly string[], now: number): ReturnType<Journal["refresh"]> {
    const body = { kind: "refresh", run: lease.runId, ids, afterCancel: false, ...encodeTime(now) };
    const { result, effects } = await this.#committer.send<Record<"waits" | "children", Columns[]>>({ body, lease });
    return { waits: result.waits.map(readStoredWait), children: result.children.map(readChild), effects };
  }

  async due(filter: DueFilter, now: number): Promise<Due> {
    const { due, hasDeadOwners } = await findDue(this.db, this.#id, filter, now);
    const needs = this.#reaping();
    if (!hasDeadOwners || needs.length === 0) return due;
    await this.#committer.send({ body: { kind: "reap" }, needs });
    return (await findDue(this.db, this.#id, filter, now)).due;
  }

  async cancel(runId: string, reason: string, now: number): Promise<Effects> {
    const body = { kind: "cancel", run: runId, reason, ...encodeTime(now) };
    return (await this.#committer.send({ body, needs: ["transition", ...this.#reaping()] })).effects;
  }

  async resume(rootRunId: string, attend: boolean): Promise<Effects> {
    const body = { kind: "resume", run: rootRunId, attend };
    return (await this.#take({ body, needs: ["transition", ...this.#reaping()] })).effects;
  }

  /** If another process changes the wait first, `decide` is asked again. Only its last answer is stored. */
  settle(token: string, decide: (wait: WaitRow) => WaitChange, now: number): ReturnType<Journal["settle"]> {
    return this.#committer.alone(async (send) => {
      let [stored] = await this.#writer.all<Columns>("SELECT * FROM waits WHERE token = $1", token);
      while (stored) {
        const wait = readStoredWait(stored);
        if (wait.status !== "open") return { wait, decided: false, effects: noEffects() };
        const isOpen = wait.expires_at === null || wait.expires_at > isoTime(now);
        const change = isOpen ? { seen: stored.data, ...encodeChange(wait, decide(wait)) } : undefined;
        const { result, effects } = await send<{ outcome: string; wait: Columns } | null>({
          body: { kind: "settle", run: wait.run_id, token, ...change, ...encodeTime(now) },
        });
        if (result && result.outcome !== "changed")
          return { wait: readStoredWait(result.wait), decided: result.outcome === "decided", effects };
        stored = result?.wait;
      }
      return undefined;
    });
  }

  async announce(token: string, receipt: JsonValue, now: number): Promise<WaitRow> {
    const body = { kind: "announce", token, receipt: JSON.stringify(receipt), now };
    return readStoredWait((await this.#committer.send<Columns>({ body })).result);
  }

  async takeWaitNotices(
    executors: readonly string[],
    runIds: readonly string[] | undefined,
    now: number,
  ): Promise<WaitRow[]> {
    const operation = { body: { kind: "takeNotices", executors, runIds, now }, runs: runIds };
    // With no runs named it locks no trees, and so must not share a transaction with anything that waits.
    const { result } = await (runIds
      ? this.#committer.send<Columns[]>(operation)
      : this.#committer.alone((send) => send<Columns[]>(operation)));
    return result.map(readStoredWait);
  }

  async finishWaitNotice(token: string): Promise<void> {
    await this.#committer.send({ body: { kind: "finishNotice", token } });
  }

  async holdLock(name: string): Promise<boolean> {
    const operation = { body: { kind: "holdLock", name }, names: [`lock ${name}`], needs: this.#reaping() };
    return (await this.#take<boolean>(operation)).result;
  }

  async saveFeedback(runId: string, feedback: Feedback, labels: readonly LabelRow[]): Promise<void> {
    await this.#committer.send({
      body: { kind: "feedback", run: runId, step: feedback.step ?? "", body: JSON.stringify(feedback), labels },
      runs: labels.map(({ run_id }) => run_id),
    });
  }

  async prune(before: string): Promise<number> {
    return (await this.#committer.alone((send) => send<number>({ body: { kind: "prune", before } }))).result;
  }

  async forgetEvents(before: string): Promise<void> {
    const old =
      "SELECT identity_key FROM pruned_events WHERE identity_mark IS NULL AND triggered_at < $1 FOR UPDATE SKIP LOCKED";
    await this.db.all(`DELETE FROM pruned_events WHERE identity_key = ANY (ARRAY(${old}))`, before);
  }

  close(): Promise<void> {
    this.#closing ??= this.#leave();
    return this.#closing;
  }

  async #leave(): Promise<void> {
    await this.#heartbeat.stop();
    // If leaving cannot be written, the others find out from the silence.
    if (this.#committer.hasWritten && !this.db.isDown && !this.#writer.isDown)
      await this.#committer.alone((send) => send({ body: { kind: "leave" }, needs: ["leaving"] })).catch(() => {});
    await Promise.all([this.db.close(), this.#writer.close()]);
  }

  /** For an operation that takes something for this process. */
  #take<Result>(operation: Operation): Promise<Outcome<Result>> {
    this.#heartbeat.start();
    return this.#committer.send({ ...operation, needs: ["owner", ...(operation.needs ?? [])] });
  }

  /** After an outage everyone looks dead, so they get time to be heard from again. */
  #reaping(): Need[] {
    return this.db.isSteadyFor(this.db.address.takeoverMs) ? ["reaping"] : [];
  }
}

function encodeChange(wait: WaitRow, { data = wait.data, settleWith, log }: WaitChange): object {
  return { data: JSON.stringify(data), value: JSON.stringify(settleWith), log: JSON.stringify(log) };
}
