import { createHash, randomBytes } from "node:crypto";
import { existsSync, readdirSync, rmSync, statSync, utimes, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { StepgateError } from "@stepgate/core";

const RENEW_MS = 10_000;
const STALE_MS = 60_000;
const HOST = createHash("sha256").update(hostname()).digest("hex").slice(0, 8);
/** A container's process has the same id after a restart, so its id alone does not show that a claim is ours. */
const OWN = new Set<string>();

/**
 * The sole right to write a conversation. Each contender leaves a file and then looks for others', so two never both
 * win. A lock with only a time limit would keep a conversation shut for that long after a crash.
 */
export class Claim {
  readonly #name: string;
  readonly #path: string;
  readonly #renewal: NodeJS.Timeout;

  constructor(
    directory: string,
    private readonly id: string,
  ) {
    this.#name = [id, HOST, process.pid, randomBytes(4).toString("hex"), "lock"].join(".");
    this.#path = join(directory, this.#name);
    writeFileSync(this.#path, "", { flag: "wx", mode: 0o600 });
    OWN.add(this.#name);
    this.#renewal = setInterval(() => utimes(this.#path, new Date(), new Date(), () => {}), RENEW_MS).unref();
    for (const name of readdirSync(directory)) {
      if (!name.startsWith(`${id}.`) || !name.endsWith(".lock") || name === this.#name) continue;
      const holder = holderOf(directory, name);
      if (holder === undefined) rmSync(join(directory, name), { force: true });
      else {
        this.release();
        throw conflict(`The conversation ${id} is open in ${holder}. Leave it there first.`);
      }
    }
  }

  /** A process that was suspended for long may have lost its claim. */
  check(): void {
    if (existsSync(this.#path)) return;
    throw conflict(`The conversation ${this.id} has been opened or deleted elsewhere. Leave this chat, and resume it.`);
  }

  release(): void {
    clearInterval(this.#renewal);
    OWN.delete(this.#name);
    rmSync(this.#path, { force: true });
  }
}

/** Undefined if the claim's process has gone. */
function holderOf(directory: string, name: string): string | undefined {
  if (OWN.has(name)) return "another client of this server";
  const [, host, pid] = name.split(".");
  const renewed = statSync(join(directory, name), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  if (Date.now() - renewed > STALE_MS) return undefined;
  if (host !== HOST) return "a process on another machine, or was within the last minute";
  return Number(pid) !== process.pid && isRunning(Number(pid)) ? `process ${pid}` : undefined;
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}

function conflict(message: string): StepgateError {
  return new StepgateError(message, { code: "conflict" });
}
