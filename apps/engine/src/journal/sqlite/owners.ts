import { randomUUID } from "node:crypto";
import { readFileSync, readlinkSync } from "node:fs";
import { hostname } from "node:os";
import type { Database } from "./database.js";

const HEARTBEAT_MS = 2_500;
const SILENCE_LIMIT_MS = 10_000;
/** For a process that is known to exist, and so is busy or frozen rather than dead. */
const FROZEN_LIMIT_MS = 60_000;

interface OwnerRow {
  id: string;
  machine: string;
  pid: number;
  started: string | null;
  heartbeat_at: number;
}

/** This process's place among those that share the file. Heartbeats use the wall clock, whatever clock the runs use. */
export class Owners {
  readonly id: string = randomUUID();
  readonly #machine = machineId();
  readonly #started = startTimeOf(process.pid) ?? null;
  #timer: NodeJS.Timeout | undefined;
  #beatAt = 0;

  constructor(private readonly db: Database) {}

  /** Call inside any transaction that takes something for this process. */
  register(): void {
    if (Date.now() - this.#beatAt < HEARTBEAT_MS) return;
    this.#beat();
    this.#timer ??= setInterval(() => {
      // A run's own next write reports a database that cannot be written.
      this.db.write(() => this.#timer && this.#beat(), this.forget).catch(() => {});
    }, HEARTBEAT_MS).unref();
  }

  /** After a commit that failed, which may have held the heartbeat. */
  readonly forget = (): void => {
    this.#beatAt = 0;
  };

  findDead(): OwnerRow[] {
    return this.db.all<OwnerRow>("SELECT * FROM owners WHERE id != ?", this.id).filter((owner) => this.#isDead(owner));
  }

  /** Call inside a transaction. */
  reapDead(): void {
    for (const { id, heartbeat_at } of this.findDead()) this.#remove(id, heartbeat_at);
  }

  async leave(): Promise<void> {
    if (!this.#timer) return;
    clearInterval(this.#timer);
    this.#timer = undefined;
    await this.db.write(() => this.#remove(this.id, Date.now()));
  }

  #remove(id: string, lastAlive: number): void {
    this.db.run(
      "UPDATE pipeline_runs SET owner = NULL, epoch = epoch + 1, wake_at = 0, cut_off_at = ? WHERE owner = ?",
      lastAlive,
      id,
    );
    this.db.run("DELETE FROM locks WHERE owner = ?", id);
    this.db.run("DELETE FROM owners WHERE id = ?", id);
  }

  #beat(): void {
    this.#beatAt = Date.now();
    this.db.run(
      "INSERT OR REPLACE INTO owners VALUES (?, ?, ?, ?, ?)",
      this.id,
      this.#machine,
      process.pid,
      this.#started,
      this.#beatAt,
    );
  }

  #isDead(owner: OwnerRow): boolean {
    const silence = Date.now() - owner.heartbeat_at;
    if (owner.machine !== this.#machine || owner.started === null) return silence > SILENCE_LIMIT_MS;
    if (!exists(owner.pid)) return true;
    const started = startTimeOf(owner.pid);
    // The system may hide another user's processes.
    if (started === undefined) return silence > SILENCE_LIMIT_MS;
    return started !== owner.started || silence > FROZEN_LIMIT_MS;
  }
}

/** Process ids can be compared only within one boot and one namespace: containers may share a file and a host name. */
function machineId(): string {
  try {
    return `${readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim()} ${readlinkSync("/proc/self/ns/pid")}`;
  } catch {
    return hostname();
  }
}

/** Tells a process from a later one with the same id, and from its own zombie. Linux only. */
function startTimeOf(pid: number): string | undefined {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
    const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    return fields[0] === "Z" ? "ended" : fields[19];
  } catch {
    return undefined;
  }
}

function exists(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}
