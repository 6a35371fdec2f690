import type { TraceEvent } from "@stepgate/core";
import type { Reply } from "./host.js";

// What a client sees of conversations, in this process or over HTTP. All of it is plain JSON, with secrets masked.

export interface Chats {
  /** The one that changed last comes first. */
  list(): Promise<ConversationSummary[]>;
  open(opening: Opening): Promise<Chat>;
  delete(id: string): Promise<void>;
}

/** An open conversation. Nobody else can open it until it is closed. */
export interface Chat {
  readonly state: ChatState;
  /** The last message and its answer, of a conversation that was opened again. */
  readonly recap: readonly Message[];
  /** Runs after the actions before it. Only a message has a reply. */
  perform(action: Action, listener: Listener): Promise<Reply | undefined>;
  close(): Promise<void>;
}

export interface Location {
  readonly environment?: string;
  readonly working_directory?: string;
  readonly environments?: "all" | readonly string[];
}

export interface Opening extends Location {
  /** A conversation's id, or `last` for the latest that the same person started. */
  readonly resume?: string;
  readonly agent?: string;
  readonly model?: string;
  readonly client_directory?: string;
}

export type Action =
  | { readonly type: "message"; readonly text: string }
  | ({ readonly type: "move" } & Location)
  | { readonly type: "model"; readonly model: string }
  | { readonly type: "compact" | "clear" | "refresh" };

export interface Listener {
  readonly signal: AbortSignal;
  onEvent(event: ChatEvent): void;
  /** The signal aborts when the answer is no longer wanted. */
  ask(question: Question, signal: AbortSignal): Promise<Answer>;
}

export type ChatEvent =
  /** The next piece of the agent's text. The whole follows as a trace event. */
  | { readonly type: "piece"; readonly text: string }
  | { readonly type: "trace"; readonly event: TraceEvent }
  /** All that is wrong in the executor's files now. */
  | { readonly type: "problems"; readonly problems: readonly string[] };

export interface Question {
  readonly tool: string;
  readonly message: string;
}

export interface Answer {
  readonly approved: boolean;
  readonly comment?: string;
}

export interface Usage {
  readonly input_tokens: number;
  readonly output_tokens: number;
}

export interface ChatState {
  readonly id: string;
  readonly agent: string;
  readonly model: string;
  readonly environment: string;
  readonly working_directory: string;
  readonly environments: readonly Readonly<Record<"id" | "description" | "working_directory", string>>[];
  readonly usage: Usage;
  readonly context_tokens: number | null;
  /** What was found on opening it, such as an environment that is no longer the same. */
  readonly warning?: string;
}

export interface ConversationSummary {
  readonly id: string;
  /** The start of its first message. */
  readonly title: string;
  readonly agent: string;
  /** Null if it was started without a server. */
  readonly started_by: string | null;
  readonly started_at: string;
  readonly updated_at: string;
}

export interface Message {
  readonly role: "user" | "assistant";
  readonly text: string;
}
