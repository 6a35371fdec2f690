export { WebhookExecutor, WebhookExecutor as default } from "./webhook-executor.js";
