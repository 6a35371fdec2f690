import { StepgateError } from "@stepgate/core";
import { isRecord } from "@stepgate/core/host";
import type { ToolInput, ToolOutput, Workspace } from "@stepgate/environments";
import { stringifyLossless } from "@stepgate/json-fields";
import { z } from "zod";
import { type Agent, ALL_TOOLS } from "../agents/agent-file.js";
import { type AgentTool, toolIn } from "./agent-tool.js";

const UNREADABLE = "The call succeeded, but its result is not JSON and cannot be shown. Do not repeat it.";

/** A tool that your own code runs. It passes the hooks and `tool_approval` like any other. */
export interface FunctionTool<Input = unknown> {
  /** Up to 64 letters, digits, `_` and `-`. */
  readonly name: string;
  readonly description: string;
  /** A zod object. */
  readonly input: z.ZodType<Input>;
  /** Set it if a call that a crash cut off may simply run again. */
  readonly readOnly?: boolean;
  /** The model reads a text as it is, anything else as JSON, and of an error its message. */
  run(input: Input, context: { readonly signal: AbortSignal }): unknown;
}

/** Gives `run` the type of `input`. */
export function defineTool<Input>(tool: FunctionTool<Input>): FunctionTool<Input> {
  return tool;
}

/** Throws for a tool that no provider would take, or that would hide another. */
export function checkFunctionTools(tools: readonly FunctionTool[]): void {
  const taken = new Set(ALL_TOOLS);
  for (const { name, input } of tools) {
    const refuse = (fault: string): never => {
      throw new StepgateError(`The function tool "${name}" ${fault}`, { code: "bad_config" });
    };
    if (!/^[a-zA-Z_][\w-]{0,63}$/.test(name) || name.includes("__"))
      refuse("needs another name: up to 64 letters, digits, _ and -, with no __ and no digit first.");
    if (taken.has(name)) refuse("has the name of another tool. Rename it.");
    if (input?._zod?.def === undefined || schemaOf(input).type !== "object") refuse("needs a zod object as its input.");
    taken.add(name);
  }
}

export function functionsOf({ tools, hasAllTools }: Agent, all: readonly FunctionTool[]): FunctionTool[] {
  return all.filter(({ name }) => hasAllTools || tools.includes(name));
}

function schemaOf(input: z.ZodType): { readonly type?: unknown } {
  const { $schema: _, ...jsonSchema } = z.toJSONSchema(input, { io: "input", unrepresentable: "any" });
  return jsonSchema;
}

export function functionToolIn(workspace: Workspace, tool: FunctionTool): AgentTool {
  const { name, description, input: schema, readOnly } = tool;
  const run = async (input: unknown, signal: AbortSignal): Promise<ToolOutput> => {
    const checked = await schema.safeParseAsync(input);
    if (!checked.success) throw new Error(`The input of ${name} is not valid.\n${z.prettifyError(checked.error)}`);
    const result = await tool.run(checked.data, { signal });
    return { text: typeof result === "string" ? result : result === undefined ? "" : (toJson(result) ?? UNREADABLE) };
  };
  // The schema's defaults and transforms are a part of what a person approves.
  const preview = async (input: ToolInput): Promise<ToolInput> => {
    const json = toJson((await schema.safeParseAsync(input).catch(() => undefined))?.data);
    const parsed: unknown = json && JSON.parse(json);
    return isRecord(parsed) ? parsed : input;
  };
  const place = "Stepgate's own process";
  return toolIn(workspace, { name, description, jsonSchema: schemaOf(schema), readOnly, place, preview }, { run });
}

function toJson(value: unknown): string | undefined {
  try {
    return stringifyLossless(value);
  } catch {
    return undefined;
  }
}
