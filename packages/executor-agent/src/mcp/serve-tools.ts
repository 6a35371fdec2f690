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
import { describeRedefined } from "../conversation/definitions.js";
import { messageOf } from "../wording.js";
import { IDENTITY } from "./identity.js";
import { rereader } from "./reread-files.js";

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
  const server = new Server(IDENTITY, { capabilities: { tools: { listChanged: true } }, instructions: INSTRUCTIONS });
  let workspace = await Workspace.open(catalog, options);
  let directory = catalog.localDirectoryFor(options.clientDirectory);
  let notice: string | undefined;
  let used = false;
  const running = new Set<Promise<unknown>>();
  /** Calls wait for this, so that none runs in a directory that the client has left. */
  let located: Promise<void> | undefined;

  const reread = await rereader(catalog, logger);
  let offered = environmentsOf(workspace);

  /** One at a time, so that calls which find the same edit do not stop each other's commands. */
  let renewing = Promise.resolve();
  const renew = async (): Promise<void> => {
    const { outdated } = workspace;
    if (outdated.length === 0) return;
    await workspace.renew();
    const news = `${describeRedefined(outdated)} Background commands were stopped and sandboxes were emptied.`;
    logger.warn(news);
    notice = [notice, `[${news}]`].filter(Boolean).join("\n");
  };
  /** Tells the client if the files now offer other environments, and gives the same news for its model. */
  const followFiles = async (): Promise<string | undefined> => {
    await reread();
    renewing = renewing.then(renew, renew);
    await renewing;
    const before = offered;
    offered = environmentsOf(workspace);
    if (offered === before) return undefined;
    const news = `[The executors have changed. They are now:\n${offered}]`;
    await server.sendToolListChanged();
    return news;
  };
  const followRoot = async (): Promise<void> => {
    const clientDirectory = (await rootOf(server)) ?? options.clientDirectory;
    const wanted = catalog.localDirectoryFor(clientDirectory);
    if (wanted === directory) return;
    await Promise.allSettled(running);
    const old = workspace;
    workspace = await Workspace.open(catalog, { ...options, clientDirectory });
    directory = wanted;
    await old.close();
    const news = `[local now starts in ${wanted}. Background commands were stopped and sandboxes were emptied.]`;
    if (used) notice = [notice, news].filter(Boolean).join("\n");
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
  server.setRequestHandler(ListToolsRequestSchema, async (): Promise<ListToolsResult> => {
    await followFiles();
    const tools = workspace.tools().map(({ name, description, jsonSchema, readOnly }) => ({
      name,
      description,
      inputSchema: jsonSchema,
      annotations: { readOnlyHint: readOnly },
    }));
    return { tools };
  });
  server.setRequestHandler(CallToolRequestSchema, async ({ params }, { signal }): Promise<CallToolResult> => {
    const news = await followFiles();
    let awaited: Promise<void>;
    do {
      awaited = located ?? locate();
      await awaited;
    } while (awaited !== located);
    const told = [notice, news].filter(Boolean).join("\n");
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

function environmentsOf(workspace: Workspace): string {
  try {
    return workspace.location.environments.map(({ id, description }) => `${id}: ${description}`).join("\n");
  } catch (error) {
    // The default environment's file is gone. Calls that name another one still work.
    return messageOf(error);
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
