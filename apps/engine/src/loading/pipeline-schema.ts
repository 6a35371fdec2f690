import { fieldsSchema } from "@stepgate/core/host";
import { z } from "zod";
import { ADVISORY_KEYS, LABEL_KEYS, mapping, onInterrupted, seconds } from "./step-schema.js";

const bound = z.number().optional();

const matcher = z.union([
  z.string(),
  z.object({
    eq: z.string().optional(),
    ne: z.string().optional(),
    in: z.array(z.string()).optional(),
    not_in: z.array(z.string()).optional(),
    regex: z.string().optional(),
    gt: bound,
    gte: bound,
    lt: bound,
    lte: bound,
  }),
]);

const notification = z.object({
  channel: z.string().min(1),
  template: z.string().default(""),
  config: mapping.default({}),
});

export const pipelineSchema = z.object({
  name: z
    .string()
    .min(1)
    .max(200)
    .regex(/^[^/\\\p{Cc}]*$/u, "A pipeline's name cannot hold a slash or a control character."),
  ...LABEL_KEYS,
  stage: z
    .enum(["testing", "production"])
    .default("testing")
    .describe("In testing, notifications are logged instead of sent"),
  trigger: z
    .object({
      match: z
        .record(z.string(), matcher)
        .default({})
        .describe("By source, severity, summary, team, a label's name, labels.<name> or metadata.<path>"),
      dedup: z.object({ enabled: z.boolean().optional(), window_seconds: z.number().min(0).optional() }).optional(),
      on_resolved: z.enum(["ignore", "run", "cancel"]).default("ignore"),
      cancel_before: z
        .string()
        .min(1)
        .optional()
        .describe("The step from which a resolution no longer cancels the run"),
    })
    .optional()
    .describe("Without it, the pipeline runs only by name"),
  inputs: fieldsSchema
    .optional()
    .describe("Values that are checked before a run starts. Templates read them as inputs.NAME"),
  may_start: z
    .array(z.string().min(1))
    .optional()
    .describe("The users, and teams as team:NAME, who may start it by name besides admins"),
  vars: mapping.default({}),
  context_template: z.object({ include: z.array(z.string().min(1)).default([]) }).default({ include: [] }),
  notifications: z.record(z.string(), z.union([notification, z.array(notification)])).default({}),
  schedule: z
    .object({
      cron: z.string().min(1),
      timezone: z.string().default("UTC"),
      summary: z.string().optional(),
      severity: z.string().optional(),
      labels: z.record(z.string(), z.string()).default({}),
      team: z.string().optional(),
      inputs: z.record(z.string(), z.union([z.string(), z.number(), z.boolean()])).optional(),
    })
    .optional(),
  budget: z
    .object({
      max_tokens: z.number().int().min(0).optional(),
      max_usd: z.number().min(0).optional(),
      max_cost: z.number().min(0).optional().describe("Another name for max_usd"),
      include_approx_cost: ADVISORY_KEYS.include_approx_cost,
    })
    .optional(),
  durable: z
    .union([
      z.boolean(),
      z.object({ on_interrupted: onInterrupted.default("rerun"), max_resume_age_seconds: seconds.optional() }),
    ])
    .default(false),
  concurrency_key: z.string().min(1).optional().describe("Runs with the same rendered key go one at a time"),
  steps: z.array(z.unknown()).min(1),
  finally: z.array(z.unknown()).optional().describe("Steps that run after every ending, also after a cancel"),
  ...ADVISORY_KEYS,
});

export type WrittenPipeline = z.output<typeof pipelineSchema>;
