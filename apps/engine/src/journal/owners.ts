import { randomUUID } from "node:crypto";
import type { Committer } from "./committer.js";
import { type Columns, type Dialect, type Query, query } from "./dialect.js";
import type { Draft } from "./draft.js";
import { isRunning, machineId, startTimeOf } from "./process-identity.js";
import { cutOff, removeOwner } from "./rules/runs.js";
import { STATEMENTS } from "./statements.js";

/** For a process that is known to exist, and so is busy or frozen rather than dead. */
const FROZEN_LIMIT_MS = 60_000;

export type OwnerRow = {
  id: string;
  machine: string;
  pid: number;
  started: string | null;
  heartbeat_at: number;
  takeover_ms: number;
};
type AbandonedRun = { id: string; epoch: number; last_alive: number | null };

/**
 * The processes that hold something with no job queue to vouch for them: runs on SQLite, the runs of a one-shot
 * command, and named locks. Their heartbeats use the wall clock, whatever clock the runs use.
 */
export class Owners {
  readonly id: string = randomUUID();
  readonly #machine = machineId();
  readonly #started = startTimeOf(process.pid) ?? null;
  #timer: NodeJS.Timeout | undefined;
  #isBeating = false;
  #hasLeft = false;

  constructor(
    private readonly dialect: Dialect,
    private readonly committer: Committer,
  ) {}

  /** Call it in any command that takes something for this process. */
  beat(draft: Draft): void {
    const { takeoverMs } = this.dialect;
    draft.put(STATEMENTS.saveOwner, this.id, [
      this.id,
      this.#machine,
      process.pid,
      this.#started,
      Date.now(),
      takeoverMs,
    ]);
    draft.names.add(this.id);
    if (!this.#hasLeft) this.#timer ??= setInterval(() => void this.#beatAlone(), takeoverMs / 4).unref();
  }

  /** Their results are for `removeDead`. */
  queries(): Query[] {
    const abandoned = this.dialect.abandonedRuns?.();
    return [query("SELECT * FROM owners WHERE id <> ?", this.id), ...(abandoned ? [abandoned] : [])];
  }

  /** Frees what dead processes and jobs without a worker hold. Gives whether there were any. */
  async removeDead(results?: readonly Columns[][]): Promise<boolean> {
    const [owners = [], jobs = []] = (results ?? (await this.dialect.load(this.queries()))) as [
      OwnerRow[],
      AbandonedRun[]?,
    ];
    const isStable = (): boolean => this.dialect.stability.hasLasted(this.dialect.takeoverMs);
    const abandoned = isStable() ? jobs : [];
    const dead = owners.filter((owner) => this.#isDead(owner, isStable()));
    if (dead.length + abandoned.length === 0) return false;
    const decide = (draft: Draft): void => {
      // Asked again, because the wait for this commit may itself have been an outage.
      for (const owner of dead) {
        const isUnchanged = draft.heartbeats.get(owner.id) === owner.heartbeat_at;
        if (isUnchanged && this.#isDead(owner, isStable())) removeOwner(draft, owner.id, owner.heartbeat_at);
      }
      for (const { id, epoch, last_alive } of abandoned) {
        const run = draft.runs.get(id);
        if (run?.owner && run.epoch === epoch) cutOff(draft, run, last_alive);
      }
    };
    const needs = [{ owners: dead.map(({ id }) => id), releasing: abandoned.map(({ id }) => id) }];
    await this.committer.send({ now: 0, needs, decide });
    return true;
  }

  async leave(): Promise<void> {
    this.#hasLeft = true;
    clearInterval(this.#timer);
    if (!this.#timer) return;
    const decide = (draft: Draft): void => removeOwner(draft, this.id, Date.now());
    await this.committer.send({ now: 0, needs: [{ owners: [this.id] }], decide });
  }

  async #beatAlone(): Promise<void> {
    if (this.#isBeating) return;
    this.#isBeating = true;
    // A run's own next write reports a database that cannot be written.
    await this.committer.send({ now: 0, needs: [], decide: (draft) => this.beat(draft) }, true).catch(() => {});
    this.#isBeating = false;
  }

  #isDead(owner: OwnerRow, isStable: boolean): boolean {
    // A heartbeat is in the future if the clock was set back after it.
    const silence = isStable ? Math.abs(Date.now() - owner.heartbeat_at) : 0;
    const isThere = isRunning(owner, this.#machine);
    return isThere === false || silence > Math.max(owner.takeover_ms, isThere ? FROZEN_LIMIT_MS : 0);
  }
}
