export {
  AgentExecutor,
  AgentExecutor as default,
  type AgentExecutorOptions,
  type ServeOptions,
} from "./agent-executor.js";
export type { AgentDefinition } from "./agents/agent-file.js";
export { Conversation, type ConversationOptions, type Reply, type SendOptions } from "./conversation/conversation.js";
export type { AgentSettings } from "./settings.js";
