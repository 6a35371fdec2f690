import { type PipelineEvent, StepgateError } from "@stepgate/core";
import { checkConfig, describeProblems } from "@stepgate/core/host";
import type { z } from "zod";

/** One event in a payload. */
export interface Incoming {
  readonly event: Omit<PipelineEvent, "team" | "received_at">;
  /** What it has in common with its repeats. A firing alert shares it with its resolution. */
  readonly identity: string | null;
  /** What tells one episode of an alert from the next. */
  readonly episode: string | null;
  readonly resolved: boolean;
  /** Set for an alert that starts a run only if none before it in the payload did. It can always cancel one. */
  readonly isFallback?: boolean;
  /** How many alerts the sender left out of the payload. */
  readonly truncated?: number;
}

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
