import { untilAborted } from "@stepgate/core/host";
import { type Checkpoint, type EnvironmentCatalog, Workspace, type WorkspaceOptions } from "@stepgate/environments";
import { type Agent, SPAWN_TOOL } from "../agents/agent-file.js";
import { workspaceOptionsFor } from "../agents/choices.js";
import { McpServers } from "../mcp/mcp-servers.js";
import type { AgentSettings } from "../settings.js";
import { type AgentTool, toolIn } from "./agent-tool.js";
import type { ConversationOptions } from "./conversation.js";
import { type FunctionTool, functionToolIn } from "./function-tool.js";
import { spawnTool } from "./spawn-tool.js";

export interface ConversationSetup {
  readonly agent: Agent;
  readonly settings: AgentSettings;
  readonly catalog: EnvironmentCatalog;
  /** Those that the agent has. */
  readonly functions: readonly FunctionTool[];
  readonly options: ConversationOptions & Pick<WorkspaceOptions, "allowed" | "confined" | "caller">;
  /** Closes the conversation when it aborts. */
  readonly signal: AbortSignal;
}

interface Opened {
  readonly workspace: Workspace;
  readonly servers: McpServers;
  /** For function tools, which run on this machine wherever the agent works. */
  readonly host: Workspace | undefined;
}

/** An agent's workspace and MCP servers. They open on first use, so that replaying a step starts nothing. */
export class Toolbox {
  readonly #earlier: Checkpoint[] = [];
  #opening: Promise<Opened> | undefined;
  #opened: Workspace | undefined;
  #tools: Promise<readonly AgentTool[]> | undefined;
  #closing: Promise<void> | undefined;

  constructor(private setup: ConversationSetup) {}

  get hasHooks(): boolean {
    const { catalog, options } = this.setup;
    return catalog.hooks().length > 0 || Boolean(options.hooks?.length);
  }

  async workspace(): Promise<Workspace> {
    return (await untilAborted(this.#open(), this.setup.signal)).workspace;
  }

  /** The start of the system prompt, which the agent and its subagents share. */
  async instructions(signal: AbortSignal): Promise<string> {
    const located = await untilAborted((await this.workspace()).instructions(), signal);
    return [this.setup.agent.instructions.trim(), located].filter(Boolean).join("\n\n");
  }

  /** Those of the agent, or of a subagent at that depth. */
  async tools(depth: number, signal: AbortSignal): Promise<readonly AgentTool[]> {
    const { agent } = this.setup;
    this.#tools ??= this.#listTools(signal);
    const tools = await this.#tools;
    return agent.tools.includes(SPAWN_TOOL) && depth < agent.max_depth
      ? [...tools, spawnTool(await this.workspace())]
      : tools;
  }

  /** The next `tools` sees new environments, and starts the MCP servers that are not running. */
  refresh(): void {
    this.#tools = undefined;
  }

  /** Takes a replayed call's checkpoint. Once the workspace is open, calls are live and it has their changes. */
  catchUp(checkpoint: Checkpoint): void {
    if (!this.#opening) this.#earlier.push(checkpoint);
  }

  /** What did not survive from an earlier entry, in words for the model. */
  describeLosses(): string | undefined {
    const { running = [], unsaved = [] } = this.#earlier.at(-1) ?? {};
    const losses = [
      running.length > 0 &&
        `These background commands were stopped, perhaps half-way, and their output is gone: ${running.join(", ")}.`,
      this.setup.agent.mcp_servers.length > 0 && "MCP servers were restarted, and have lost what they held in memory.",
      unsaved.length > 0 && `These sandboxes were emptied: ${unsaved.join(", ")}.`,
    ].filter(Boolean);
    return losses.length > 0 ? `[This work was suspended, and has been resumed. ${losses.join(" ")}]` : undefined;
  }

  /** The background commands that closing would stop. */
  get running(): readonly string[] {
    return this.#opened?.runningCommands ?? [];
  }

  /** Takes an edited agent. Its tools, environments and MCP servers apply from the next `renew`. */
  follow(setup: ConversationSetup): void {
    this.setup = setup;
  }

  /** Starts afresh with the agent and the environment files as they now are. See `Workspace.renew`. */
  async renew(startOver: readonly string[]): Promise<void> {
    const { workspace, servers, host } = await this.#open();
    const { allowed, tools } = this.#workspaceOptions();
    await workspace.renew({ allowed, tools, startOver });
    await Promise.all([servers.stop(), host?.close()]);
    this.#opening = this.#equip(workspace);
    await this.#opening;
  }

  async stopServers(): Promise<void> {
    await (await this.#opening)?.servers.stop();
  }

  close(): Promise<void> {
    this.#closing ??= (async (): Promise<void> => {
      const opened = await this.#opening?.catch(() => undefined);
      await Promise.allSettled([opened?.workspace.close(), opened?.host?.close(), this.#tools]);
      await opened?.servers.stop();
    })();
    return this.#closing;
  }

  #open(): Promise<Opened> {
    const { catalog, signal } = this.setup;
    this.#opening ??= (async (): Promise<Opened> => {
      signal.throwIfAborted();
      const opening = Workspace.open(catalog, this.#workspaceOptions());
      const workspace = await untilAborted(
        opening.then(async (opened) => {
          await opened.restore(this.#earlier);
          return opened;
        }),
        signal,
      ).catch((error: unknown) => {
        opening.then((late) => late.close()).catch(() => {});
        throw error;
      });
      this.#opened = workspace;
      return this.#equip(workspace);
    })();
    return this.#opening;
  }

  #workspaceOptions(): WorkspaceOptions {
    const { agent, options } = this.setup;
    return workspaceOptionsFor(agent, { ...options, caller: { ...options.caller, agent: agent.name } });
  }

  async #equip(workspace: Workspace): Promise<Opened> {
    const { agent, settings, catalog, functions } = this.setup;
    const chosen = this.#workspaceOptions();
    const { hooks, caller, logger, clientDirectory } = chosen;
    const here = { hooks, caller, logger, clientDirectory, environments: ["local"], tools: [] };
    const host = functions.length > 0 ? await Workspace.open(catalog, here) : undefined;
    return { workspace, host, servers: new McpServers(agent.mcp_servers, settings, catalog, workspace, chosen) };
  }

  async #listTools(signal: AbortSignal): Promise<AgentTool[]> {
    const { workspace, servers, host } = await this.#open();
    await servers.start(signal);
    return [
      ...workspace.tools().map((spec) => toolIn(workspace, spec)),
      ...(host ? this.setup.functions.map((tool) => functionToolIn(host, tool)) : []),
      ...servers.tools,
    ];
  }
}
