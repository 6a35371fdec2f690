import type { Readable, Writable } from "node:stream";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import {
  CallToolRequestSchema,
  type CallToolResult,
  ListToolsRequestSchema,
  type ListToolsResult,
  RootsListChangedNotificationSchema,
} from "@modelcontextprotocol/sdk/types.js";
import { SILENT_LOGGER, untilAborted } from "@stepgate/core/host";
import { type EnvironmentCatalog, type ToolResult, Workspace, type WorkspaceOptions } from "@stepgate/environments";
import { messageOf } from "../wording.js";
import { IDENTITY } from "./identity.js";

const ROOTS_TIMEOUT_MS = 10_000;
const INSTRUCTIONS =
  "File and command tools. Where there are several machines and sandboxes, the executor argument picks one, and each has its own files.";

export interface Link {
  readonly input: Readable;
  readonly output: Writable;
  readonly signal: AbortSignal;
}

/** Serves one client until it leaves or the signal aborts, and then kills what the client started. */
export async function serveTools(catalog: EnvironmentCatalog, options: WorkspaceOptions, link: Link): Promise<void> {
  const logger = options.logger ?? SILENT_LOGGER;
  const server = new Server(IDENTITY, { capabilities: { tools: {} }, instructions: INSTRUCTIONS });
  let workspace = await Workspace.open(catalog, options);
  let directory = catalog.localDirectoryFor(options.clientDirectory);
  let notice: string | undefined;
  let used = false;
  const running = new Set<Promise<unknown>>();
  /** Calls wait for this, so that none runs in a directory that the client has left. */
  let located: Promise<void> | undefined;

  const followRoot = async (): Promise<void> => {
    const clientDirectory = (await rootOf(server)) ?? options.clientDirectory;
    const wanted = catalog.localDirectoryFor(clientDirectory);
    if (wanted === directory) return;
    await Promise.allSettled(running);
    const old = workspace;
    workspace = await Workspace.open(catalog, { ...options, clientDirectory });
    directory = wanted;
    await old.close();
    if (used) notice = `[local now starts in ${wanted}. Background commands were stopped and sandboxes were emptied.]`;
  };
  const locate = (): Promise<void> => {
    located = Promise.resolve(located)
      .then(followRoot)
      .catch((error: unknown) =>
        logger.warn(`The client gave no root, so local stays in ${directory}: ${messageOf(error)}`),
      );
    return located;
  };

  server.onerror = (error: Error): void => logger.warn(`MCP: ${error.message}`);
  server.setNotificationHandler(RootsListChangedNotificationSchema, locate);
  server.setRequestHandler(ListToolsRequestSchema, (): ListToolsResult => {
    const tools = workspace.tools().map(({ name, description, jsonSchema, readOnly }) => ({
      name,
      description,
      inputSchema: jsonSchema,
      annotations: { readOnlyHint: readOnly },
    }));
    return { tools };
  });
  server.setRequestHandler(CallToolRequestSchema, async ({ params }, { signal }): Promise<CallToolResult> => {
    let awaited: Promise<void>;
    do {
      awaited = located ?? locate();
      await awaited;
    } while (awaited !== located);
    const told = notice;
    [notice, used] = [undefined, true];
    const call = workspace.call(params.name, params.arguments, { signal });
    running.add(call);
    return toResult(await call.finally(() => running.delete(call)), told);
  });

  const left = new Promise<void>((resolve) => {
    server.onclose = resolve;
    link.input.once("end", resolve).once("close", resolve);
  });
  try {
    await server.connect(new StdioServerTransport(link.input, link.output));
    await untilAborted(left, link.signal).catch(() => {});
  } finally {
    await server.close();
    await located;
    await workspace.close();
  }
}

async function rootOf(server: Server): Promise<string | undefined> {
  if (!server.getClientCapabilities()?.roots) return undefined;
  const [root] = (await server.listRoots(undefined, { timeout: ROOTS_TIMEOUT_MS })).roots;
  // Not fileURLToPath, which refuses the paths of a client on another machine.
  return root && decodeURIComponent(new URL(root.uri).pathname);
}

function toResult({ text, image, isError }: ToolResult, notice: string | undefined): CallToolResult {
  const content: CallToolResult["content"] = [{ type: "text", text: notice ? `${notice}\n${text}` : text }];
  if (image) content.push({ type: "image", data: image.data, mimeType: image.mediaType });
  return { content, isError };
}
