import type { CheckResult, CheckType, JsonValue } from "@stepgate/core";
import {
  describeWithPayload,
  type HttpClient,
  payloadBody,
  payloadSchema,
  requestSchema,
} from "@stepgate/http-request";
import { parseJson } from "@stepgate/json-fields";
import type { z } from "zod";

const configSchema = requestSchema.omit({ timeout_seconds: true }).extend({
  payload: payloadSchema
    .default({})
    .describe("Sent as JSON. Each string in it is a template, in which ${NAME} expands."),
});

/** Asks a service. Any status is an answer, so that an `expect` can also want a 404. */
export function createWebhookCheck(client: HttpClient): CheckType<z.output<typeof configSchema>> {
  return {
    configSchema,
    observes: ["response"],
    describe: ({ config, timeout_seconds }) => describeWithPayload({ ...config, timeout_seconds }),
    async run({ config, timeout_seconds }, context): Promise<CheckResult> {
      const body = payloadBody(config.payload, context, { mask: false });
      const { target, status, text } = await client.send({ ...config, timeout_seconds }, body, context, "any");
      const data = parseJson(text);
      const redirect = status >= 300 && status < 400 ? " Redirects are not followed." : "";
      return {
        passed: status < 400,
        detail: `${target} answered ${status}.${redirect}`,
        observed: {
          response: { status_code: status, body: typeof data === "object" && data ? (data as JsonValue) : text, text },
        },
      };
    },
  };
}
