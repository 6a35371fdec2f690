import { isDeepStrictEqual } from "node:util";
import type { ToolResult, ToolSpec, Workspace } from "@stepgate/environments";
import { z } from "zod";
import type { OfferedTool } from "../models/call-model.js";

/** A tool of any origin. Its `call` goes through the hooks, and rejects only on cancel. */
export interface AgentTool extends OfferedTool {
  /** The MCP server that it belongs to. */
  readonly server?: string;
  readonly inputSchema?: ToolSpec["inputSchema"];
  call(input: unknown, signal: AbortSignal): Promise<ToolResult>;
}

export function builtInTools(workspace: Workspace): AgentTool[] {
  return workspace.tools().map((spec) => ({
    ...spec,
    call: (input: unknown, signal: AbortSignal): Promise<ToolResult> => workspace.call(spec.name, input, { signal }),
  }));
}

/** Whether a hook changed the input. Defaults that were filled in are no change. */
export function wasRewritten({ inputSchema }: AgentTool, asked: unknown, ran: object): boolean {
  const schema = inputSchema?.extend({ executor: z.string().optional() });
  const settle = (input: unknown): unknown => {
    const given = Object.fromEntries(Object.entries(Object(input)).filter(([, value]) => value !== null));
    return schema?.safeParse(given).data ?? given;
  };
  return typeof asked === "object" && !Array.isArray(asked) && !isDeepStrictEqual(settle(asked), settle(ran));
}
