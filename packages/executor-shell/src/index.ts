export type { ShellSettings } from "./settings.js";
export { ShellExecutor, ShellExecutor as default } from "./shell-executor.js";
export type { ShellConfig } from "./step-config.js";
