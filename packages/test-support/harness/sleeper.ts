import { existsSync, readFileSync } from "node:fs";
import { expect } from "vitest";

/** A model's call of a command that stays in the background, having written its process id to the file. */
export const sleeper = (file: string, more = {}): [string, object] => [
  "bash",
  { command: `echo $$ > '${file}.tmp'; mv '${file}.tmp' '${file}'; exec sleep 300`, wait_seconds: 0, ...more },
];

export async function pidIn(file: string): Promise<number> {
  await expect.poll(() => existsSync(file), { timeout: 30_000 }).toBe(true);
  return Number(readFileSync(file, "utf8"));
}
