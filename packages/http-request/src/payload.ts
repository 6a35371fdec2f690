import type { RunContext, StepDescription } from "@stepgate/core";
import { z } from "zod";
import type { BodyMaker } from "./http-client.js";
import type { Audience } from "./request-body.js";
import { describeRequest, type RequestConfig } from "./request-config.js";

export const payloadSchema = z.union([z.record(z.string(), z.unknown()), z.array(z.unknown())]);

export function describeWithPayload(config: RequestConfig): StepDescription {
  const { templates, problems } = describeRequest(config);
  return { problems, templates: [...templates, { path: ["payload"], env: true }] };
}

/** The strings are rendered first and the whole is encoded after, so no value can change its shape. */
export function payloadBody(payload: unknown, context: RunContext, { mask }: Audience): BodyMaker {
  return (contentType = "application/json") => ({
    text: JSON.stringify(context.renderValue(payload, { env: true, mask })),
    contentType,
  });
}
