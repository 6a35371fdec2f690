import {
  BaseExecutor,
  type CheckType,
  type ExecutionContext,
  type LLMOutput,
  type StepConfig,
  type StepDescription,
} from "@stepgate/core";
import {
  bodyEscape,
  describeRequest,
  HttpClient,
  renderBody,
  replyToOutput,
  requestOf,
  requestSchema,
} from "@stepgate/http-request";
import { readJsonFields } from "@stepgate/json-fields";
import { z } from "zod";
import { createWebhookCheck } from "./webhook-check.js";

/** Ignoring one of these would send an empty request. */
const misplacedBody = z
  .never({ error: "A webhook step's body is its prompt_template. Write it there, or use notify for a payload." })
  .optional()
  .describe("Not allowed. The body is the step's `prompt_template`.");

const VARIABLE = /\$\{[A-Z_][A-Z0-9_]*(?=\}|:-)/;

const configSchema = requestSchema.extend({
  body: misplacedBody,
  payload: misplacedBody,
  parse_json: z.boolean().default(false).describe("Offers the top-level fields of a JSON reply to later steps."),
});

export type WebhookConfig = z.output<typeof configSchema>;

/** Sends the rendered `prompt_template` as the body of an HTTP request. */
export class WebhookExecutor extends BaseExecutor<WebhookConfig> {
  readonly name: string = "webhook";
  readonly configSchema: typeof configSchema = configSchema;
  readonly #client = new HttpClient();
  override readonly checks: { readonly webhook: CheckType } = { webhook: createWebhookCheck(this.#client) };

  override describe(step: StepConfig<WebhookConfig>): StepDescription {
    const description = { ...describeRequest(step.executor_config), promptEscape: bodyEscape(step.executor_config) };
    const variable = VARIABLE.exec(step.prompt_template)?.[0];
    if (!variable) return description;
    const message = `${variable}} does not expand in prompt_template, and is sent as written. Put a secret in headers, or use notify's payload.`;
    return { ...description, problems: [...(description.problems ?? []), { severity: "warning", path: [], message }] };
  }

  async execute(step: StepConfig<WebhookConfig>, context: ExecutionContext): Promise<LLMOutput> {
    const { executor_config: config, prompt_template: template } = step;
    const reply = await this.#client.send(
      requestOf(step),
      (contentType = "application/json") => renderBody(template, contentType, context, { mask: false }),
      context,
    );
    const output = replyToOutput(reply);
    if (!config.parse_json) return output;
    return { ...output, fields: readJsonFields(reply.text, `the reply to ${reply.target}`, context.logger) };
  }

  override close(): Promise<void> {
    return this.#client.close();
  }
}
