import { existsSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";

/** The path of a program that tests need. Without it they skip, saying how to install it; in CI they fail. */
export function findProgram(name: string, installCommand: string, alsoIn: string[] = []): string | undefined {
  const folders = [...alsoIn, ...(process.env.PATH ?? "").split(delimiter), "/usr/sbin"];
  const path = folders.map((folder) => join(folder, name)).find(existsSync);
  if (path) return path;
  const message = `${name} is not installed. Install it with: ${installCommand}`;
  if (process.env.CI) throw new Error(message);
  console.warn(`Skipping tests: ${message}`);
  return undefined;
}

/** Whether a process still runs. A zombie that nobody has collected counts as gone. */
export function isAlive(pid: number): boolean {
  try {
    process.kill(pid, 0);
    return !existsSync("/proc/self") || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}
