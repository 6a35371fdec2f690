export type { AgentStep as GatewayConfig } from "@stepgate/agent-socket";
export { GatewayExecutor, GatewayExecutor as default } from "./gateway-executor.js";
export type { GatewaySettings } from "./settings.js";
