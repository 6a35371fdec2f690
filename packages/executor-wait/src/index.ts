export type { WaitConfig } from "./step-config.js";
export { WaitExecutor, WaitExecutor as default } from "./wait-executor.js";
