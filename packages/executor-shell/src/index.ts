export type { ShellCheckSettings } from "./check-environment.js";
export type { AllowedScript, ShellSettings } from "./settings.js";
export { ShellExecutor, ShellExecutor as default, type ShellExecutorOptions } from "./shell-executor.js";
export type { ShellConfig } from "./step-config.js";
