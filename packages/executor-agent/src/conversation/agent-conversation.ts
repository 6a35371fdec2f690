import { StepgateError } from "@stepgate/core";
import { SILENT_LOGGER, untilAborted } from "@stepgate/core/host";
import {
  type EnvironmentCatalog,
  type LocationChange,
  type WorkLocation,
  Workspace,
  type WorkspaceOptions,
} from "@stepgate/environments";
import pLimit, { type LimitFunction } from "p-limit";
import type { Agent } from "../agents/agent-file.js";
import { chooseModels, workspaceOptionsFor } from "../agents/choices.js";
import { McpServers } from "../mcp/mcp-servers.js";
import { ModelChain } from "../models/model-chain.js";
import type { ModelName } from "../models/model-name.js";
import type { AgentSettings } from "../settings.js";
import { builtInTools } from "./agent-tool.js";
import type { Conversation, ConversationOptions, Reply, SendOptions } from "./conversation.js";
import { History } from "./history.js";
import { Turn } from "./turn.js";

export interface ConversationSetup {
  readonly agent: Agent;
  readonly settings: AgentSettings;
  readonly catalog: EnvironmentCatalog;
  readonly options: ConversationOptions & Pick<WorkspaceOptions, "allowed" | "confined">;
  /** Closes the conversation when it aborts. */
  readonly signal: AbortSignal;
}

export class AgentConversation implements Conversation {
  static async open(setup: ConversationSetup): Promise<Conversation> {
    const { agent, settings, catalog, options, signal } = setup;
    const models = chooseModels(agent, settings, options.model);
    const workspaceOptions = workspaceOptionsFor(agent, options);
    const opening = Workspace.open(catalog, workspaceOptions);
    const workspace = await untilAborted(opening, signal).catch((error: unknown) => {
      opening.then((late) => late.close()).catch(() => {});
      throw error;
    });
    const servers = new McpServers(agent.mcp_servers, settings, catalog, workspace, workspaceOptions);
    const conversation = new AgentConversation(setup, models, workspace, servers);
    try {
      await conversation.#prepare(signal);
      return conversation;
    } catch (error) {
      await conversation.close();
      throw error;
    }
  }

  readonly #setup: ConversationSetup;
  readonly #models: readonly [ModelName, ...ModelName[]];
  readonly #workspace: Workspace;
  readonly #servers: McpServers;
  readonly #closed = new AbortController();
  readonly #onAbort = (): void => void this.#close(this.#setup.signal.reason);
  readonly #queue: LimitFunction = pLimit(1);
  #history = new History();
  #system: string | undefined;
  #closing: Promise<void> | undefined;

  private constructor(
    setup: ConversationSetup,
    models: readonly [ModelName, ...ModelName[]],
    workspace: Workspace,
    servers: McpServers,
  ) {
    this.#setup = setup;
    this.#models = models;
    this.#workspace = workspace;
    this.#servers = servers;
    setup.signal.addEventListener("abort", this.#onAbort);
  }

  get agent(): string {
    return this.#setup.agent.name;
  }

  get model(): ModelName {
    return this.#models[0];
  }

  get location(): WorkLocation {
    return this.#workspace.location;
  }

  async send(message: string, options: SendOptions = {}): Promise<Reply> {
    if (message.trim() === "")
      throw new StepgateError("The message is empty. Say what to do.", { code: "empty_prompt" });
    const signal = AbortSignal.any(options.signal ? [options.signal, this.#closed.signal] : [this.#closed.signal]);
    const turn = async (): Promise<Reply> => {
      signal.throwIfAborted();
      const system = await this.#prepare(signal);
      return this.#workspace.turn((notice) => {
        this.#history.addUser(notice ? `[${notice}]\n\n${message}` : message);
        return this.#answer(system, { ...options, signal });
      });
    };
    return untilAborted(this.#inOrder(turn), signal);
  }

  changeLocation(change: LocationChange): Promise<WorkLocation> {
    return this.#inOrder(async () => {
      const location = await this.#workspace.changeLocation(change);
      this.#system = undefined;
      await this.#servers.stop();
      return location;
    });
  }

  clear(): Promise<void> {
    return this.#inOrder(async () => {
      this.#history = new History();
    });
  }

  close(): Promise<void> {
    return this.#close(new StepgateError("The conversation has been closed.", { code: "closed" }));
  }

  #close(reason: unknown): Promise<void> {
    this.#setup.signal.removeEventListener("abort", this.#onAbort);
    this.#closed.abort(reason);
    this.#closing ??= Promise.allSettled([this.#workspace.close(), this.#queue(() => {})]).then(() =>
      this.#servers.stop(),
    );
    return this.#closing;
  }

  #inOrder<Result>(work: () => Promise<Result>): Promise<Result> {
    return this.#queue(() => {
      this.#closed.signal.throwIfAborted();
      return work();
    });
  }

  /** Reads the system prompt at a new location, and starts the MCP servers that are not running. */
  async #prepare(signal: AbortSignal): Promise<string> {
    this.#system ??= [this.#setup.agent.instructions.trim(), await untilAborted(this.#workspace.instructions(), signal)]
      .filter(Boolean)
      .join("\n\n");
    await this.#servers.start(signal);
    return this.#system;
  }

  async #answer(system: string, options: SendOptions & { readonly signal: AbortSignal }): Promise<Reply> {
    const { agent, settings, options: own } = this.#setup;
    const models = new ModelChain(settings, this.#models, options.signal);
    const turn = new Turn({
      ...options,
      agent,
      models,
      system,
      replyInstructions: options.replyInstructions,
      thinkingLevel: own.thinkingLevel ?? agent.thinking_level,
      workspace: this.#workspace,
      tools: [...builtInTools(this.#workspace), ...this.#servers.tools],
      logger: own.logger ?? SILENT_LOGGER,
    });
    const ask = async (): Promise<Reply> => {
      const { text, ending } = await turn.run(this.#history);
      return { text, cutOff: ending === "cut_off", ...models.current, usage: turn.usage };
    };
    const reply = await ask();
    const objection = options.objectTo?.(reply);
    if (!objection) return reply;
    this.#history.addUser(objection);
    turn.allowAnotherStep();
    return ask();
  }
}
