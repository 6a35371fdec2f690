export { type NotifyConfig, NotifyExecutor, NotifyExecutor as default } from "./notify-executor.js";
