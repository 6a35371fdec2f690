export { type WebhookConfig, WebhookExecutor, WebhookExecutor as default } from "./webhook-executor.js";
