import { StepgateError } from "@stepgate/core";
import { type Lease, noEffects, type Write } from "./commands.js";
import { type Dialect, type Guard, Outage, unstorable } from "./dialect.js";
import { Draft } from "./draft.js";
import { load, type Needs } from "./needs.js";
import { holdsLease } from "./rules/runs.js";

const MAX_COMMANDS = 1_000;
const MAX_CHARACTERS = 8_000_000;
const HELD_LEASES = `SELECT count(*) AS count FROM pipeline_runs
  WHERE id IN ? AND id || ' ' || epoch IN ? AND owner || '' IS NOT NULL AND status || '' <> 'cancelled'`;

/** One atomic change to the journal. */
export interface Command<Result> {
  readonly now: number;
  readonly needs: readonly Needs[];
  /** It may be called again, with a new draft, if another process changes the rows first. */
  decide(draft: Draft): Result;
  readonly lease?: Lease;
  readonly allowedAfterCancel?: boolean;
  readonly writes?: readonly Write[];
}

interface Pending {
  readonly command: Command<unknown>;
  readonly resolve: (result: never) => void;
  readonly reject: (error: unknown) => void;
  /** The most commands that may share its batch. It is halved after a conflict or a refusal. */
  limit: number;
  /** Set once a batch that took the leases on trust has met a conflict. */
  mustRead: boolean;
}

const LOST = Symbol("lost");

/**
 * Group commit. One batch is on its way at a time, and whatever is asked for meanwhile makes the next. A batch reads
 * what its commands need, runs their rules in order, and is stored only if what it read has not changed.
 */
export class Committer {
  readonly #queue: Pending[] = [];
  readonly #broken = new WeakMap<Lease, unknown>();
  readonly #storedDefinitions = new Set<string>();
  /** Writes that were reported as failed, and had been stored after all. */
  readonly #storedWrites = new WeakSet<Write>();
  #inDoubt: { readonly writes: readonly Write[]; readonly wasStored: () => Promise<boolean> } | undefined;
  #isBusy = false;

  constructor(private readonly dialect: Dialect) {}

  send<Result>(command: Command<Result>, isUrgent = false): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.#queue[isUrgent ? "unshift" : "push"]({ command, resolve, reject, limit: MAX_COMMANDS, mustRead: false });
      if (!this.#isBusy) setImmediate(this.#commitNext);
      this.#isBusy = true;
    });
  }

  /** For a command's rule, so that a write which is sent again after an outage takes effect once. */
  isStored(write: Write): boolean {
    return this.#storedWrites.has(write);
  }

  readonly #commitNext = async (): Promise<void> => {
    const batch = this.#queue.splice(0, this.#queue[0]?.limit);
    const rest = await this.#commit(batch).catch((error: unknown) => this.#recover(batch, error));
    this.#queue.unshift(...rest);
    // Those who were just answered get a turn of the event loop to join the next batch.
    this.#isBusy = this.#queue.length > 0;
    if (this.#isBusy) setImmediate(this.#commitNext);
  };

  /** Gives the commands that are still to do. */
  async #commit(batch: readonly Pending[]): Promise<readonly Pending[]> {
    if (this.#inDoubt) await this.#resolveDoubt(this.#inDoubt);
    const mustRead = batch.some(({ mustRead }) => mustRead);
    const needs = batch.flatMap(({ command: { needs, lease } }) =>
      lease && mustRead ? [...needs, { runs: [lease.runId] }] : needs,
    );
    const draft = new Draft(this.#storedDefinitions);
    const now = batch.reduce((latest, { command }) => Math.max(latest, command.now), 0);
    const guards = needs.length > 0 ? await load(this.dialect, draft, needs, now) : [];

    const [results, trusted, lost]: [unknown[], Map<string, Lease>, Set<Lease>] = [[], new Map(), new Set()];
    for (const { command } of batch) {
      if (draft.characters > MAX_CHARACTERS) break;
      const { lease, allowedAfterCancel = false } = command;
      const run = lease && draft.runs.get(lease.runId);
      // A lease whose run was not read is taken on trust, and checked by a guard.
      const isTrusted = lease && !run && !mustRead && command.needs.length === 0;
      if (
        lease &&
        (this.#broken.has(lease) || lost.has(lease) || !(isTrusted || holdsLease(run, lease, allowedAfterCancel)))
      ) {
        lost.add(lease);
        results.push(LOST);
        continue;
      }
      if (isTrusted) trusted.set(`${lease.runId} ${lease.epoch}`, lease);
      [draft.now, draft.effects] = [command.now, noEffects()];
      results.push(command.decide(draft));
    }

    const decided = batch.slice(0, results.length);
    if (!(await this.#apply(draft, guards, trusted, decided))) {
      for (const pending of batch)
        Object.assign(pending, { mustRead: true, limit: mustRead ? half(batch) : pending.limit });
      return batch;
    }
    for (const [index, pending] of decided.entries()) {
      if (results[index] === LOST) this.#fail(pending, leaseLost(pending.command.lease as Lease));
      else pending.resolve(results[index] as never);
    }
    return batch.slice(results.length);
  }

  async #apply(
    draft: Draft,
    guards: Guard[],
    trusted: Map<string, Lease>,
    decided: readonly Pending[],
  ): Promise<boolean> {
    const changes = draft.toChanges();
    if (changes.length === 0 && trusted.size === 0) return true;
    const ids = [...trusted.values()].map(({ runId }) => runId);
    if (ids.length > 0)
      guards.push({ sql: HELD_LEASES, values: [ids, [...trusted.keys()]], rows: [{ count: ids.length }] });
    try {
      const runIds = [...ids, ...draft.runs.keys(), ...draft.otherRunIds];
      if (!(await this.dialect.apply({ guards, changes, runIds, names: [...draft.names] }))) return false;
    } catch (error) {
      if (error instanceof Outage && error.wasStored)
        this.#inDoubt = { writes: decided.flatMap(({ command }) => command.writes ?? []), wasStored: error.wasStored };
      throw error;
    }
    for (const hash of draft.newDefinitions) this.#storedDefinitions.add(hash);
    return true;
  }

  async #resolveDoubt({
    writes,
    wasStored,
  }: {
    writes: readonly Write[];
    wasStored(): Promise<boolean>;
  }): Promise<void> {
    if (await wasStored()) for (const write of writes) this.#storedWrites.add(write);
    this.#inDoubt = undefined;
  }

  /** One command that is refused undoes the whole batch. Halving finds it, and spares the others. */
  #recover(batch: readonly Pending[], thrown: unknown): readonly Pending[] {
    if (batch.length > 1 && !(thrown instanceof Outage)) {
      for (const pending of batch) pending.limit = half(batch);
      return batch;
    }
    const error = thrown instanceof RangeError ? unstorable("it is over the limit of 512 MB for one value") : thrown;
    for (const pending of batch) this.#fail(pending, error);
    return [];
  }

  /** Later commands under the same lease object fail alike, so that no run's writes are stored with a gap. */
  #fail({ command: { lease }, reject }: Pending, error: unknown): void {
    if (lease && !this.#broken.has(lease)) this.#broken.set(lease, error);
    reject(lease ? this.#broken.get(lease) : error);
  }
}

function half({ length }: readonly Pending[]): number {
  return Math.ceil(length / 2);
}

function leaseLost({ runId }: Lease): StepgateError {
  return new StepgateError(`Run ${runId} was cancelled, or another process has taken it over.`, { code: "lease_lost" });
}
