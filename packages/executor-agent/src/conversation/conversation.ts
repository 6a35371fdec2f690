import type { Logger, TraceEvent } from "@stepgate/core";
import type { Hook, LocationChange, WorkLocation } from "@stepgate/environments";
import type { Usage } from "../models/call-model.js";
import type { ModelName, ThinkingLevel, WrittenModel } from "../models/model-name.js";

/** One agent's history, tools and work location. `AgentExecutor.openConversation` makes one. */
export interface Conversation {
  readonly agent: string;
  /** The one that each turn asks first. */
  readonly model: ModelName;
  readonly location: WorkLocation;
  /** Runs one turn, after those that were sent before it. */
  send(message: string, options?: SendOptions): Promise<Reply>;
  /**
   * Waits for the turns that were sent before. Then it stops background commands and MCP servers and empties the
   * sandboxes, and the next turn tells the model. A location that is refused changes nothing.
   */
  changeLocation(change: LocationChange): Promise<WorkLocation>;
  /** Forgets what was said. The work location, its files and its commands stay. */
  clear(): Promise<void>;
  /** Stops the running turn, the background commands and the MCP servers. */
  close(): Promise<void>;
}

export interface ConversationOptions extends LocationChange {
  /** Default: the agent `default`. */
  readonly agent?: string;
  /** These two replace the agent's own. */
  readonly model?: WrittenModel;
  readonly thinkingLevel?: ThinkingLevel;
  /** The directory of the person's terminal or editor, where `local` then starts. */
  readonly clientDirectory?: string;
  /** Run after the executor's own. */
  readonly hooks?: readonly Hook[];
  readonly logger?: Logger;
}

export interface TurnListeners {
  /** Events have the gateway's shapes. Those of a subagent also have `depth`, from 1. */
  onTrace?(event: TraceEvent): void;
  /** After each model call. */
  onUsage?(report: ModelName & { readonly usage: Usage }): void;
}

export interface SendOptions extends TurnListeners {
  /** Stops the turn. The conversation can go on afterwards. */
  readonly signal?: AbortSignal;
  /** Added to the system prompt for this turn, to say what form the reply must have. */
  readonly replyInstructions?: string;
  /** Gives the text with which to ask once more, or nothing to take the reply. A second reply is taken as it is. */
  objectTo?(reply: Reply): string | undefined;
}

export interface Reply extends ModelName {
  /** The agent's last message. */
  readonly text: string;
  /** Whether that message ran into the model's token limit. */
  readonly cutOff: boolean;
  /** Of the whole turn. */
  readonly usage: Usage;
}
