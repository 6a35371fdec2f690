import { text } from "node:stream/consumers";
import type { CommandRequest, Environment } from "../contract.js";

/** One rule of the contract. It gets an empty directory of its own. */
export type Check = (environment: Environment, directory: string) => Promise<void>;

export interface Outcome {
  readonly code: number;
  readonly stdout: string;
  readonly stderr: string;
}

export async function run(environment: Environment, request: CommandRequest, input = ""): Promise<Outcome> {
  const command = await environment.start(request);
  command.stdin.end(input);
  const [code, stdout, stderr] = await Promise.all([command.exited, text(command.stdout), text(command.stderr)]);
  return { code, stdout, stderr };
}

export const AWKWARD_NAME = `it's a "name"\nwith $(parts) * é😀`;
