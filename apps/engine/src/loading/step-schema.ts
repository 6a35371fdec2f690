import { z } from "zod";
import { DEFAULT_ABORT_KEY } from "../definition/definition.js";

const share = z.number().min(0).max(1);
export const seconds = z.number().positive();
export const mapping = z.record(z.string(), z.unknown());
const count = z.number().int().min(1);

const name = z
  .string()
  .min(1)
  .max(200)
  .regex(
    /^[^/\p{Cc}]*$/u,
    "A name cannot hold \"/\", which joins a group's name to a branch's, or a control character.",
  );

const onError = z.enum(["fail", "ignore"]).default("fail").describe("`fail` sets trust to 0 if the reviewer breaks");
export const onInterrupted = z.enum(["rerun", "escalate"]).describe("What happens to a step that a crash cut off");

/** These never keep a file from loading. `readiness` is checked by itself, and the other is VectorStep's. */
export const ADVISORY_KEYS = {
  readiness: z.unknown().optional(),
  include_approx_cost: z.unknown().optional().describe("Has no effect"),
};

export const LABEL_KEYS = {
  description: z.string().optional(),
  tags: z.array(z.string()).optional(),
  version: z.string().optional(),
};

export const GATE_KEYS = {
  confidence_threshold: share.default(0.75).describe("The gate trips below this"),
  on_low_confidence: z.enum(["escalate", "abort", "proceed"]).default("escalate").describe("What a tripped gate does"),
  on_abort: z.string().default(DEFAULT_ABORT_KEY).describe("The notification key that an abort fires"),
};

const GROUP_KEYS = {
  join: z.enum(["all_must_pass", "any_must_pass", "weighted_average"]).default("all_must_pass"),
  max_concurrency: count.default(20),
};

const when = z.string().optional().describe("A condition; the step is skipped if it is false");
const policy = z.enum(["abort", "continue"]);

/** It also takes a channel's config under the channel's name. */
export const failureSchema = z.object({
  policy: policy.default("abort"),
  template: z.string().optional().describe("The text for the channels beside it"),
});

const verifier = z.object({
  executor: z.string().min(1),
  executor_config: mapping.default({}),
  mode: z
    .enum(["critic", "independent", "reviewer", "challenger"])
    .default("critic")
    .transform((mode) => (mode === "critic" || mode === "reviewer" ? "critic" : "independent")),
  combination_strategy: z.enum(["minimum", "veto"]).default("minimum"),
  veto_floor: share.default(0.6),
  trigger: z
    .object({ always: z.boolean().optional(), confidence_above: share.optional(), confidence_below: share.optional() })
    .optional(),
  max_trace_chars: count.default(1500),
  timeout_seconds: seconds.optional().describe("Default: the step's"),
  on_error: onError,
});

const grounding = z.object({
  agent: z.string().optional().describe("Default: grounding-judge"),
  executor: z.string().min(1).optional().describe("Default: the step's"),
  executor_config: mapping.default({}),
  timeout_seconds: seconds.default(120),
  enforce: z.boolean().default(false),
  max_trace_chars: count.default(1500),
  on_error: onError,
});

export const checkSchema = z.looseObject({
  type: z.string().min(1),
  name: z.string().min(1).optional(),
  expect: z.string().optional().describe("A condition on what the check observed"),
  timeout_seconds: seconds.optional(),
});

export const stepSchema = z.object({
  name,
  use: z.string().optional().describe("A step from the library, whose keys this one overrides"),
  executor: z.string().min(1),
  executor_config: mapping.default({}),
  prompt_template: z.string().default(""),
  when,
  ...GATE_KEYS,
  timeout_seconds: seconds.optional().describe("For each attempt, waiting included"),
  retry: z
    .object({
      attempts: count.default(3),
      backoff: z.enum(["exponential", "fixed"]).default("exponential"),
      delay_seconds: z.number().min(0).default(1),
    })
    .optional(),
  poll: z
    .object({
      until: z.string().min(1).describe("A condition, which can read this step's own output"),
      every_seconds: seconds.default(10),
      for_seconds: seconds.describe("The step fails if the condition does not hold by then"),
    })
    .optional()
    .describe("Repeats the step until a condition holds"),
  guards: z.array(z.string().min(1)).optional().describe("Entries of guards in the config, which can refuse the call"),
  on_failure: z
    .union([policy, failureSchema.loose()])
    .default("abort")
    .transform(
      (value): z.output<ReturnType<typeof failureSchema.loose>> =>
        typeof value === "string" ? { policy: value } : value,
    ),
  on_interrupted: onInterrupted.optional(),
  verifier: verifier.optional(),
  grounding: grounding.optional(),
  deterministic_checks: z.array(checkSchema).default([]),
  calibration: z
    .object({
      enforce: z.boolean().default(false),
      on_uncalibrated: z.enum(["proceed", "escalate"]).default("proceed"),
    })
    .optional(),
  loop_until: z.object({ confidence: share, max_iterations: count.default(3) }).optional(),
  ...LABEL_KEYS,
  ...ADVISORY_KEYS,
});

export const branchSchema = stepSchema.extend({ weight: z.number().min(0).default(1) });

export const libraryStepSchema = branchSchema.omit({ use: true }).partial().required({ name: true });

export const fanOutSchema = stepSchema.extend({
  over: z.union([z.string().min(1), z.array(z.unknown())]).describe("The list to run the step for"),
  as: z
    .string()
    .regex(/^[A-Za-z_]\w*$/, "Use letters, digits and _ only, since this names a variable.")
    .default("item"),
  ...GROUP_KEYS,
  max_items: count.default(20),
  on_empty: z.enum(["complete", "skip", "abort"]).default("complete"),
});

export const parallelSchema = z.object({
  name,
  steps: z.array(z.unknown()).min(1),
  when,
  ...GROUP_KEYS,
  timeout_seconds: seconds.optional().describe("For the whole group"),
  ...GATE_KEYS,
  ...LABEL_KEYS,
  ...ADVISORY_KEYS,
});
