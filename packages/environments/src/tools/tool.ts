import { posix } from "node:path";
import { StepgateError } from "@stepgate/core";
import type { z } from "zod";
import type { Environment, FileStat } from "../contract.js";
import type { Commands } from "./commands.js";

export interface ToolOutput {
  /** What the model reads. */
  readonly text: string;
  /** An image to show the model as well. `data` is base64. */
  readonly image?: { readonly mediaType: string; readonly data: string };
  /** The command tools' results, for programs. */
  readonly data?: Readonly<Record<string, unknown>>;
  readonly isError?: boolean;
}

/** Where one call runs. */
export interface ToolContext {
  readonly executor: string;
  readonly environment: Environment;
  readonly cwd: string;
  readonly commands: Commands;
  readonly signal: AbortSignal;
  /** Runs the work after the workspace's earlier such work has ended. */
  inTurn<Result>(work: () => Promise<Result>): Promise<Result>;
}

export interface Tool<Shape extends z.ZodRawShape = z.ZodRawShape> {
  readonly name: string;
  readonly description: string;
  readonly readOnly: boolean;
  readonly shape: Shape;
  run(input: z.output<z.ZodObject<Shape>>, context: ToolContext): Promise<ToolOutput>;
}

export function defineTool<Shape extends z.ZodRawShape>(tool: Tool<Shape>): Tool {
  return tool;
}

/** A mistake in a call, worded so that the model can put it right. */
export function toolError(message: string): StepgateError {
  return new StepgateError(message, { code: "tool_error" });
}

export async function locate(
  { environment, cwd }: ToolContext,
  given: string,
): Promise<FileStat & { readonly path: string }> {
  const path = posix.resolve(cwd, given);
  const found = await environment.stat(path);
  if (found) return { ...found, path };
  throw toolError(
    `There is no file or directory ${given}.${given.startsWith("~") ? " Write the full path, not ~." : ""}`,
  );
}

/** A path as the model can pass it back: relative if it is under the working directory. */
export function shown(cwd: string, path: string): string {
  const near = posix.relative(cwd, path);
  return near.split("/")[0] === ".." ? path : near;
}
