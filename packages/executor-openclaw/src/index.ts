export type { AgentStep as OpenClawConfig } from "@stepgate/agent-socket";
export { OpenClawExecutor, OpenClawExecutor as default } from "./openclaw-executor.js";
export type { OpenClawSettings } from "./settings.js";
