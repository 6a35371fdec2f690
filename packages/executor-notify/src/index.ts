export { NotifyExecutor, NotifyExecutor as default } from "./notify-executor.js";
