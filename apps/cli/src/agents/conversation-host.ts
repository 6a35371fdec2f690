import type { Readable, Writable } from "node:stream";
import type { BaseExecutor, Logger } from "@stepgate/core";
import type { ConversationHost as ChatHost } from "@stepgate/server/internal";

/** What `stepgate chat` and `stepgate mcp` need of an executor, beyond the contract. */
export interface ConversationHost extends ChatHost {
  /** Adds a person's own environments, agents and hooks to the project's. */
  setUserDirectory?(directory: string): void;
  serveMcp(options: {
    readonly agent?: string;
    readonly clientDirectory: string;
    readonly logger: Logger;
    readonly input: Readable;
    readonly output: Writable;
    readonly signal: AbortSignal;
  }): Promise<void>;
}

export function holdsConversations(executor: BaseExecutor): executor is BaseExecutor & ConversationHost {
  return ["openConversation", "serveMcp"].every((method) => typeof Reflect.get(executor, method) === "function");
}
