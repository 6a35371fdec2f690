import type { BaseExecutor, JsonObject, Logger, TraceEvent } from "@stepgate/core";
import type { Answer, Usage } from "./chat.js";

/** What conversations need of an executor, beyond the contract. */
export interface ConversationHost {
  openConversation(
    options: LocationChange & {
      readonly agent?: string;
      readonly model?: string;
      readonly clientDirectory?: string;
      readonly resume?: ExportedConversation;
      readonly logger: Logger;
    },
  ): Promise<Conversation>;
}

interface LocationChange {
  readonly environment?: string;
  readonly workingDirectory?: string;
  readonly environments?: "all" | readonly string[];
}

export interface ExportedConversation {
  readonly version: 1;
  readonly agent: string;
  readonly model: string;
  readonly location: Required<LocationChange>;
  readonly usage: Usage;
  /** Only ever grows. */
  readonly entries: readonly JsonObject[];
}

export interface Conversation {
  readonly agent: string;
  readonly model: { readonly provider: string; readonly model: string };
  readonly location: {
    readonly environment: string;
    readonly workingDirectory: string;
    readonly environments: readonly Readonly<Record<"id" | "description" | "workingDirectory", string>>[];
  };
  readonly usage: Usage;
  readonly contextTokens: number | undefined;
  /** What the person should know before the first turn. */
  readonly warning?: string;
  send(message: string, options: SendOptions): Promise<Reply>;
  changeLocation(change: LocationChange): Promise<unknown>;
  changeModel(model: string): Promise<void>;
  compact(options: { readonly signal: AbortSignal }): Promise<void>;
  clear(): Promise<void>;
  export(): ExportedConversation;
  close(): Promise<void>;
}

interface SendOptions {
  readonly signal: AbortSignal;
  onTrace(event: TraceEvent): void;
  onText(text: string): void;
  onChange(): void;
  approve(request: { readonly tool: string; readonly message: string }, signal: AbortSignal): Promise<Answer>;
}

export interface Reply {
  readonly text: string;
  readonly cutOff: boolean;
  readonly usage: Usage;
}

export function opensConversations(executor: BaseExecutor): executor is BaseExecutor & ConversationHost {
  return typeof Reflect.get(executor, "openConversation") === "function";
}
