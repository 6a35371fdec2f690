import { StepgateError } from "@stepgate/core";
import { type Effects, type Lease, type NewRun, noEffects } from "@stepgate/engine/internal";
import type { Database } from "./database.js";
import { toJsonb } from "./encode.js";

/** Each operation may take a lock or two, and the server's table of locks is small. */
const MAX_OPERATIONS = 200;
const MAX_CHARACTERS = 8_000_000;

/** What a batch must do before its operations: see sql/commit.ts. */
export type Need = "owner" | "reaping" | "leaving" | "transition" | "newTurn";

export interface Operation {
  /** For `apply_operations`. */
  readonly body: { readonly kind: string; readonly run?: string; readonly token?: string; [key: string]: unknown };
  readonly lease?: Lease;
  readonly needs?: readonly Need[];
  /** Runs whose trees it changes, besides that of `body.run` or `body.token`. */
  readonly runs?: readonly string[];
  /** Anything else to lock. */
  readonly names?: readonly string[];
  readonly newRuns?: readonly NewRun[];
}

export interface Outcome<Result> {
  readonly result: Result;
  readonly effects: Effects;
}

export type Send = <Result>(operation: Operation) => Promise<Outcome<Result>>;

interface Pending {
  readonly operation: Operation;
  readonly json: string;
  readonly resolve: (outcome: Outcome<never>) => void;
  readonly reject: (error: unknown) => void;
}

type Line = ["done", never] | ["lost"] | [keyof Effects, string];

/** Group commit: one batch is on its way at a time, and whatever is asked for meanwhile makes the next. */
export class Committer {
  readonly #queue: (Pending | (() => Promise<void>))[] = [];
  readonly #storedDefinitions = new Set<string>();
  readonly #leaseNumbers = new WeakMap<Lease, number>();
  readonly #broken = new WeakMap<Lease, unknown>();
  #leases = 0;
  #batches = 0;
  #isDraining = false;

  constructor(
    private readonly db: Database,
    private readonly ownerId: string,
  ) {}

  get hasWritten(): boolean {
    return this.#batches > 0 || this.#isDraining;
  }

  send<Result>(operation: Operation): Promise<Outcome<Result>> {
    return new Promise((resolve, reject) => this.#enqueue(this.#pending(operation, resolve, reject)));
  }

  /** Runs the work in its place in the order, with a transaction of its own for each operation that it sends. */
  alone<Result>(work: (send: Send) => Promise<Result>): Promise<Result> {
    const send: Send = (operation) =>
      new Promise((resolve, reject) => void this.#commit([this.#pending(operation, resolve, reject)]));
    return new Promise((resolve, reject) => this.#enqueue(() => work(send).then(resolve, reject)));
  }

  #pending(operation: Operation, resolve: Pending["resolve"], reject: Pending["reject"]): Pending {
    const { body, lease } = operation;
    if (!lease) return { operation, json: toJsonb(body), resolve, reject };
    if (!this.#leaseNumbers.has(lease)) this.#leaseNumbers.set(lease, ++this.#leases);
    const json = toJsonb({ ...body, lease: this.#leaseNumbers.get(lease), epoch: lease.epoch });
    return { operation, json, resolve, reject };
  }

  #enqueue(item: Pending | (() => Promise<void>)): void {
    this.#queue.push(item);
    if (this.#isDraining) return;
    this.#isDraining = true;
    setImmediate(this.#drain);
  }

  readonly #drain = async (): Promise<void> => {
    const [first] = this.#queue;
    if (typeof first === "function") {
      this.#queue.shift();
      await first();
    } else await this.#commit(this.#takeBatch());
    // Those who were just answered get a turn of the event loop to join the next batch.
    if (this.#queue.length > 0) setImmediate(this.#drain);
    else this.#isDraining = false;
  };

  #takeBatch(): Pending[] {
    const batch: Pending[] = [];
    let characters = 0;
    for (const item of this.#queue) {
      if (typeof item === "function" || batch.length === MAX_OPERATIONS || characters > MAX_CHARACTERS) break;
      batch.push(item);
      characters += item.json.length;
    }
    this.#queue.splice(0, batch.length);
    return batch;
  }

  /** Never rejects. */
  async #commit(asked: readonly Pending[]): Promise<void> {
    const batch = asked.filter(({ operation: { lease }, reject }) => {
      if (!lease || !this.#broken.has(lease)) return true;
      reject(this.#broken.get(lease));
      return false;
    });
    if (batch.length === 0) return;
    try {
      this.#answer(batch, await this.#request(batch));
    } catch (error) {
      // The server refused one of them and undid all. The others deserve their own try.
      if (batch.length > 1 && !this.db.isDown) for (const pending of batch) await this.#commit([pending]);
      else for (const pending of batch) this.#fail(pending, error);
    }
  }

  async #request(batch: readonly Pending[]): Promise<Line[]> {
    const operations = batch.map(({ operation }) => operation);
    const gather = (pick: (operation: Operation) => readonly string[] | string | undefined): string[] => [
      ...new Set(operations.flatMap((operation) => pick(operation) ?? [])),
    ];
    const newRuns = operations.flatMap((operation) => operation.newRuns ?? []);
    const unstored = newRuns.filter(({ run }) => !this.#storedDefinitions.has(run.definition_hash));
    const head = toJsonb({
      needs: [...gather(({ needs }) => needs), ...(newRuns.some(({ run }) => run.turn !== null) ? ["newTurn"] : [])],
      runs: [...gather(({ body }) => body.run), ...gather(({ runs }) => runs)],
      tokens: gather(({ body }) => body.token),
      names: gather(({ names }) => names),
      definitions: Object.fromEntries(unstored.map(({ run, definition }) => [run.definition_hash, definition])),
    });
    const [row] = await this.db.all<{ reply: string }>(
      "SELECT commit_batch($1, $2, $3, $4) AS reply",
      this.ownerId,
      ++this.#batches,
      this.db.address.takeoverMs,
      `${head.slice(0, -1)},"operations":[${batch.map(({ json }) => json)}]}`,
    );
    for (const { run } of unstored) this.#storedDefinitions.add(run.definition_hash);
    return JSON.parse(String(row?.reply));
  }

  #answer(batch: readonly Pending[], lines: readonly Line[]): void {
    let next = 0;
    for (const pending of batch) {
      const effects: Effects = noEffects();
      let line = lines[next++] as Line;
      for (; line[0] !== "done" && line[0] !== "lost"; line = lines[next++] as Line) effects[line[0]].push(line[1]);
      if (line[0] === "done") pending.resolve({ result: line[1], effects });
      else {
        const message = `Run ${pending.operation.body.run} was cancelled, or another process has taken it over.`;
        this.#fail(pending, new StepgateError(message, { code: "lease_lost" }));
      }
    }
  }

  #fail({ operation: { lease }, reject }: Pending, error: unknown): void {
    if (lease) this.#broken.set(lease, error);
    reject(error);
  }
}
