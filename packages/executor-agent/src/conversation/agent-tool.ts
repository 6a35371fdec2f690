import { isDeepStrictEqual } from "node:util";
import type { CheckedCall, ExternalTool, ToolInput, ToolResult, ToolSpec, Workspace } from "@stepgate/environments";
import { z } from "zod";
import type { OfferedTool } from "../models/call-model.js";

export interface ToolDescription extends OfferedTool {
  /** The MCP server that it belongs to. */
  readonly server?: string;
  /** For an approval: where it runs, if not on an environment, and the input as it will get it. */
  readonly place?: string;
  preview?(input: ToolInput): Promise<ToolInput>;
  /** Whether a call that was cut off may simply run again. */
  readonly readOnly?: boolean;
  readonly inputSchema?: ToolSpec["inputSchema"];
}

/** A tool of any origin. Both halves of a call go through the hooks, and reject only on cancel. */
export interface AgentTool extends ToolDescription {
  check(input: unknown, signal: AbortSignal): Promise<CheckedCall | ToolResult>;
  run(call: CheckedCall, signal: AbortSignal): Promise<ToolResult>;
}

/** Without `external`, it is the built-in tool of that name. */
export function toolIn(workspace: Workspace, description: ToolDescription, external?: ExternalTool): AgentTool {
  return {
    ...description,
    check: (input, signal) => workspace.check(description.name, input, { external, signal }),
    run: (call, signal) => workspace.run(call, { external, signal }),
  };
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
