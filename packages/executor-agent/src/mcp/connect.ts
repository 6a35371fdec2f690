import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import type { RequestOptions } from "@modelcontextprotocol/sdk/shared/protocol.js";
import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import { isStepgateError, StepgateError } from "@stepgate/core";
import { toStepgateError, untilAborted } from "@stepgate/core/host";
import { type EnvironmentCatalog, type ToolOutput, Workspace, type WorkspaceOptions } from "@stepgate/environments";
import { type AgentTool, toolIn } from "../conversation/agent-tool.js";
import { fetchDirectly } from "../models/providers.js";
import { type McpServerSettings, SECTION } from "../settings.js";
import { messageOf } from "../wording.js";
import { CommandTransport } from "./command-transport.js";
import { IDENTITY } from "./identity.js";
import { markLongIntegers, unquoteLongIntegers } from "./long-integers.js";
import { chooseTools, listTools, offeredName, toOutput } from "./remote-tools.js";

export interface McpConnection {
  readonly tools: readonly AgentTool[];
  isOpen(): boolean;
  close(): Promise<void>;
}

/** A server has a workspace of its own, which starts and kills it and puts its calls through the hooks. */
export async function connectMcpServer(
  name: string,
  server: McpServerSettings,
  catalog: EnvironmentCatalog,
  place: WorkspaceOptions,
  signal: AbortSignal,
): Promise<McpConnection> {
  const environments = [server.url === undefined ? (server.environment ?? "local") : "local"];
  const client = new Client(IDENTITY);
  const timeout = (server.timeout_seconds ?? 120) * 1000;
  let workspace: Workspace | undefined;
  let transport: CommandTransport | StreamableHTTPClientTransport | undefined;
  const explain = (error: unknown): string =>
    `${toStepgateError(error).message.replace(/\.$/, "")}.${transport instanceof CommandTransport ? transport.lastWords : ""}`;
  const close = async (): Promise<void> => {
    if (transport instanceof StreamableHTTPClientTransport) {
      await untilAborted(transport.terminateSession(), AbortSignal.timeout(1000)).catch(() => {});
    }
    await client.close().finally(() => workspace?.close());
  };
  // The SDK never takes its listener off a signal, and would later cancel requests that were long since answered.
  const request = async <Result>(
    outer: AbortSignal,
    send: (options: RequestOptions) => Promise<Result>,
  ): Promise<Result> => {
    outer.throwIfAborted();
    const own = new AbortController();
    const relay = (): void => own.abort(outer.reason);
    outer.addEventListener("abort", relay);
    return send({ signal: own.signal, timeout }).finally(() => outer.removeEventListener("abort", relay));
  };

  try {
    const opened = await Workspace.open(catalog, { ...place, environments, tools: [] });
    workspace = opened;
    const link = await openTransport(server, opened, signal);
    transport = link;
    await request(signal, (options) => client.connect(link, options));
    const listed = await request(signal, (options) => listTools(client, options));
    const tools = chooseTools(listed, server).map((tool): AgentTool => {
      const offered = offeredName(name, tool.name);
      const run = async (input: Readonly<Record<string, unknown>>, signal: AbortSignal): Promise<ToolOutput> => {
        const call = { name: tool.name, arguments: markLongIntegers(input, tool.inputSchema) };
        const result = await request(signal, (options) => client.callTool(call, undefined, options)).catch((error) => {
          throw new Error(`The MCP server "${name}" failed: ${explain(error)}`);
        });
        return toOutput(result as CallToolResult);
      };
      const description = {
        name: offered,
        server: name,
        description: tool.description ?? tool.title ?? tool.name,
        jsonSchema: { properties: {}, ...tool.inputSchema },
      };
      return toolIn(opened, description, { run });
    });
    return { tools, isOpen: (): boolean => client.transport !== undefined, close };
  } catch (error) {
    const message = `The MCP server "${name}" did not start: ${explain(error)} Check ${SECTION}.mcp_servers.${name}.`;
    await close().catch((late: unknown) => place.logger?.debug(messageOf(late)));
    signal.throwIfAborted();
    throw new StepgateError(message, { code: "mcp_failed", kind: isStepgateError(error) ? error.kind : "retryable" });
  }
}

async function openTransport(
  { url, headers, command = "", args = [], env, cwd }: McpServerSettings,
  workspace: Workspace,
  signal: AbortSignal,
): Promise<CommandTransport | StreamableHTTPClientTransport> {
  if (url === undefined) {
    return new CommandTransport(await workspace.spawn([command, ...args], { cwd, env: { ...env }, signal }));
  }
  return new StreamableHTTPClientTransport(new URL(url), {
    requestInit: { headers: { ...headers } },
    fetch: (target, init) =>
      fetchDirectly(target, typeof init?.body === "string" ? { ...init, body: unquoteLongIntegers(init.body) } : init),
  });
}
