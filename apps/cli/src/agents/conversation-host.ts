import type { Readable, Writable } from "node:stream";
import type { BaseExecutor, Logger, TraceEvent } from "@stepgate/core";

/** What `stepgate chat` and `stepgate mcp` need of an executor, beyond the contract. */
export interface ConversationHost {
  openConversation(options: Client & { readonly model?: string; readonly environment?: string }): Promise<Conversation>;
  /** Adds a person's own environments, agents and hooks to the project's. */
  setUserDirectory?(directory: string): void;
  serveMcp(
    options: Client & { readonly input: Readable; readonly output: Writable; readonly signal: AbortSignal },
  ): Promise<void>;
}

interface Client {
  readonly agent?: string;
  readonly clientDirectory: string;
  readonly logger: Logger;
}

export interface Conversation {
  readonly agent: string;
  readonly model: { readonly provider: string; readonly model: string };
  readonly location: {
    readonly environment: string;
    readonly workingDirectory: string;
    readonly environments: readonly Readonly<Record<"id" | "description" | "workingDirectory", string>>[];
  };
  send(
    message: string,
    options: { readonly signal: AbortSignal; onTrace(event: TraceEvent): void },
  ): Promise<{ readonly text: string; readonly cutOff: boolean }>;
  changeLocation(change: {
    readonly environment?: string;
    readonly workingDirectory?: string;
    readonly environments?: "all" | readonly string[];
  }): Promise<unknown>;
  clear(): Promise<void>;
  close(): Promise<void>;
}

export function holdsConversations(executor: BaseExecutor): executor is BaseExecutor & ConversationHost {
  return ["openConversation", "serveMcp"].every((method) => typeof Reflect.get(executor, method) === "function");
}
