export type { Rules as HumanConfig } from "./approval/rules.js";
export { approvalChannels } from "./chat/approval-channels.js";
export { HumanExecutor, HumanExecutor as default } from "./human-executor.js";
export type { HumanSettings } from "./settings.js";
