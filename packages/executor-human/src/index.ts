export type { Rules as HumanConfig } from "./approval/rules.js";
export { HumanExecutor, HumanExecutor as default } from "./human-executor.js";
export type { HumanSettings } from "./settings.js";
