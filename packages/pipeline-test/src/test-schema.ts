import { z } from "zod";

const tokens = z.number().int().min(0).optional();
const oneOrMore = <Item extends z.ZodType>(item: Item): z.ZodUnion<[Item, z.ZodArray<Item>]> =>
  z.union([item, z.array(item).min(1)]);
const byName = <Item extends z.ZodType>(item: Item): z.ZodDefault<z.ZodRecord<z.ZodString, Item>> =>
  z.record(z.string(), item).default({});

/** What any stand-in can do besides answering. */
const conductSchema = z.looseObject({
  error: z.string().min(1).optional(),
  error_kind: z.enum(["retryable", "permanent", "fatal"]).optional(),
  veto: z.string().min(1).optional(),
  takes_seconds: z.number().min(0).optional(),
  no_answer: z.boolean().optional(),
});

const callSchema = conductSchema.extend({
  usage: z.object({ input_tokens: tokens, output_tokens: tokens }).optional(),
  model: z.string().optional(),
  provider: z.string().optional(),
  trace: z.array(z.looseObject({ type: z.string() })).optional(),
});

const checkSchema = conductSchema.extend({ passed: z.boolean().optional(), detail: z.string().optional() });

/** What comes of one durable call. */
const answerSchema = z.object({
  decision: z.enum(["approve", "reject"]).optional(),
  by: oneOrMore(z.string().min(1)).optional(),
  comment: z.string().optional(),
  option: z.string().optional(),
  values: z.record(z.string(), z.unknown()).optional(),
  value: z.unknown().optional(),
  error: conductSchema.shape.error,
  error_kind: conductSchema.shape.error_kind,
  takes_seconds: conductSchema.shape.takes_seconds,
  no_answer: conductSchema.shape.no_answer,
});

const payload = z.union([z.string().min(1), z.record(z.string(), z.unknown()), z.array(z.unknown())]);
const source = z.string().min(1).optional();
const headers = z.record(z.string(), z.string()).optional();

/** Something that is done to the run from outside. */
const actionSchema = z.object({
  do: z.enum(["cancel", "resolve", "send", "pause"]),
  during: z.string().min(1).optional(),
  after_seconds: z.number().min(0).optional(),
  for_seconds: z.number().positive().optional(),
  event: payload.optional(),
  source,
  headers,
});

export const CALL_KEYS: readonly string[] = Object.keys(callSchema.shape);
export const CHECK_KEYS: readonly string[] = Object.keys(checkSchema.shape);

const texts = oneOrMore(z.string()).optional();
const text = z.union([z.string(), z.object({ contains: texts, not_contains: texts })]).optional();
const data = z.record(z.string(), z.unknown()).optional();
const ENDINGS = ["completed", "stopped", "escalated", "aborted", "failed", "cancelled"] as const;
const cleanup = z.enum(["completed", "failed"]).optional();

const expectSchema = z.object({
  status: z.enum(ENDINGS).optional(),
  reason: text,
  cleanup,
  took_seconds: z.number().min(0).optional(),
  ran: z.array(z.string()).optional(),
  steps: z
    .record(
      z.string(),
      z.object({
        status: z.enum([...ENDINGS, "skipped", "not_reached"]).optional(),
        cleanup,
        reason: text,
        error: text,
        trust: z.number().optional(),
        calls: z.number().int().min(0).optional(),
        output: data,
        prompt: text,
        config: data,
      }),
    )
    .optional(),
  notifications: z
    .array(z.object({ key: z.string().optional(), channel: z.string().optional(), text, config: data, error: text }))
    .optional(),
});

const caseSchema = z.object({
  name: z.string().min(1),
  event: payload.default({}),
  inputs: z.record(z.string(), z.union([z.string(), z.number(), z.boolean()])).optional(),
  source,
  headers,
  strategy: z.enum(["most_severe", "common_labels"]).optional(),
  team: z.string().optional(),
  now: z.iso.datetime({ offset: true, error: 'Give a time with its zone, such as "2030-01-05T09:00:00Z".' }).optional(),
  used_up: z.array(z.string()).default([]),
  meanwhile: z.array(actionSchema).default([]),
  steps: byName(oneOrMore(callSchema)),
  answers: byName(z.record(z.string(), oneOrMore(answerSchema))),
  verifiers: byName(oneOrMore(callSchema)),
  judges: byName(oneOrMore(callSchema)),
  checks: byName(
    z.record(z.string(), z.union([z.boolean(), checkSchema, z.array(z.union([z.boolean(), checkSchema])).min(1)])),
  ),
  calibration: byName(z.number().min(0).max(1)),
  expect: expectSchema,
});

export const testFileSchema = z.object({ pipeline: z.string().min(1), cases: z.array(caseSchema).min(1) });

export type TestCase = z.output<typeof caseSchema>;
export type Action = z.output<typeof actionSchema>;
export type Conduct = z.output<typeof conductSchema>;
export type CallStandIn = z.output<typeof callSchema>;
export type Answer = z.output<typeof answerSchema>;
export type CheckStandIn = z.output<typeof checkSchema>;

/** The rest of a stand-in is the output, or what a check observed. */
export function without(standIn: object, keys: readonly string[]): Record<string, unknown> {
  return Object.fromEntries(Object.entries(standIn).filter(([key]) => !keys.includes(key)));
}
