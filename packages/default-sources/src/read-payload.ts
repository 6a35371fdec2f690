import { StepgateError } from "@stepgate/core";
import { checkConfig, describeProblems } from "@stepgate/core/host";
import type { z } from "zod";

export async function readPayload<Schema extends z.ZodType>(
  schema: Schema,
  payload: unknown,
  what: string,
): Promise<z.output<Schema>> {
  // Most payloads are right as they are, and need no lenient reading.
  const direct = schema.safeParse(payload);
  if (direct.success) return direct.data;
  const checked = await checkConfig(schema, payload);
  if (!checked.valid)
    throw new StepgateError(`Not ${what}. ${describeProblems(checked.problems)}`, { code: "bad_event" });
  return checked.value as z.output<Schema>;
}

export function withoutNulls(
  labels: Readonly<Record<string, string | null>> | null | undefined,
): Record<string, string> {
  return Object.fromEntries(
    Object.entries(labels ?? {}).filter((entry): entry is [string, string] => entry[1] !== null),
  );
}
