export { GatewayExecutor, GatewayExecutor as default } from "./gateway-executor.js";
export type { GatewaySettings } from "./settings.js";
