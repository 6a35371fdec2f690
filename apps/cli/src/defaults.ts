// The only file of the command that may name an executor. The others that come with it are its package's dependencies.
import type { AgentExecutor } from "@stepgate/executor-agent";

export type { Conversation } from "@stepgate/executor-agent";

/** The executor behind `stepgate chat` and `stepgate mcp`. A project's own executor of this name replaces it. */
export const CONVERSATION_EXECUTOR = "agent";

/** What those commands need of it, beyond the contract. */
export type ConversationHost = Pick<AgentExecutor, "openConversation" | "serveMcp">;
