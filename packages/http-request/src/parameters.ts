import { type RenderRequest, type RunContext, StepgateError } from "@stepgate/core";
import { z } from "zod";

export const parametersSchema = z.record(z.string(), z.union([z.string(), z.array(z.string())]));

export type Parameters = z.output<typeof parametersSchema>;

/** Renders a `query` or a `form`, and encodes it. A list repeats its name. */
export function encodeParameters(
  key: "query" | "form",
  parameters: Parameters,
  context: RunContext,
  request: Pick<RenderRequest, "env" | "mask">,
): string {
  const encoded = new URLSearchParams();
  for (const [name, templates] of Object.entries(parameters)) {
    const values = [templates]
      .flat()
      .flatMap((one) => context.renderValue(one, { ...request, strict: true, native: true }));
    for (const value of values) {
      if (typeof value === "object") {
        const message = `${key}.${name} must be text, a number, a boolean or a list of those. Add | tojson to send it as JSON.`;
        throw new StepgateError(message, { code: "bad_parameter" });
      }
      encoded.append(name, String(value));
    }
  }
  return encoded.toString();
}
