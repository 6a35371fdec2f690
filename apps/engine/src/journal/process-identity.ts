import { readFileSync, readlinkSync } from "node:fs";
import { hostname } from "node:os";

/** In place of the start time of a process that is known to hold nothing any more. */
export const ENDED = "ended";

/** Process ids can be compared only within one boot and one namespace: containers may share a file and a host name. */
export function machineId(): string {
  try {
    return `${readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim()} ${readlinkSync("/proc/self/ns/pid")}`;
  } catch {
    return hostname();
  }
}

/** Tells a process from a later one with the same id, and from its own zombie. Linux only. */
export function startTimeOf(pid: number): string | undefined {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
    const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    return fields[0] === "Z" ? ENDED : fields[19];
  } catch {
    return undefined;
  }
}

/** Whether the process that wrote this still runs. Undefined if that cannot be seen from here. */
export function isRunning(
  owner: { machine: string; pid: number; started: string | null },
  machine: string,
): boolean | undefined {
  if (owner.started === ENDED) return false;
  if (owner.machine !== machine || owner.started === null) return undefined;
  if (!exists(owner.pid)) return false;
  const started = startTimeOf(owner.pid);
  // The system may hide another user's processes.
  return started === undefined ? undefined : started === owner.started;
}

function exists(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}
