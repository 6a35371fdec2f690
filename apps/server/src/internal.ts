// For the stepgate command, which is released in step with the server. Any release may change it.

export type { ActionEvent, OpeningEvent } from "./api/conversation-routes.js";
export type { ShownWait } from "./api/wait-list.js";
export { AUDIT_ACTIONS } from "./audit-actions.js";
export type * from "./conversations/chat.js";
export type { ConversationHost, Reply } from "./conversations/host.js";
export { StoredChats } from "./conversations/stored-chats.js";
export { cancelRun } from "./runs/cancel.js";
export { cleanupFailures } from "./runs/cleanup.js";
export type { PipelineOutline } from "./runs/outline.js";
export { pausesHolding } from "./runs/pauses.js";
export { startWorker, type Worker } from "./service/start-worker.js";
