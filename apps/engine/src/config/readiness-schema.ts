import { z } from "zod";

const share = z.number().min(0).max(1);
const count = z.number().int().min(1);
const CURRENT = "Count only results of the step's present prompt, executor_config, vars, agent version and model";

const operational = z.object({
  min_runs: count.describe("Runs in which the step ended with an acceptable status"),
  acceptable_statuses: z
    .array(z.enum(["completed", "stopped", "escalated", "aborted", "failed", "cancelled"]))
    .min(1)
    .default(["completed"]),
  max_age_days: z.number().positive().optional().describe("Count only runs this recent"),
  require_current_config: z.boolean().default(false).describe(CURRENT),
});

const confidence = z.object({
  min_confidence: share.describe("For the mean effective confidence"),
  min_runs: count.default(1),
  require_current_config: z.boolean().default(false).describe(CURRENT),
});

const accuracy = z.object({
  min_accuracy: share.describe("For the mean label: correct 1, partial 0.5, incorrect 0"),
  min_marked: count.default(1).describe("Results with a label"),
  min_human_marked: z.number().int().min(0).default(0).describe("Results that a person marked on the step itself"),
  require_current_config: z.boolean().default(true).describe(CURRENT),
});

const calibration = z.object({
  n_min: count.default(20).describe("Labels in one band of confidence, not in all of them"),
  bin_width: z
    .number()
    .positive()
    .max(1)
    .refine(
      (width) => width <= 0 || width > 1 || Math.abs(1 / width - Math.round(1 / width)) < 1e-6,
      '"bin_width" must divide 1 evenly. Use a width such as 0.05, 0.1, 0.2 or 0.25.',
    )
    .default(0.1),
  max_divergence: share.default(0.15).describe("How far a band's accuracy may be from its confidence"),
  require_own_evidence: z.boolean().default(false).describe("Leave out other pipelines' labels for the same step"),
  require_current_config: z
    .boolean()
    .refine(Boolean, "Calibration is always of the present prompt and agent, so this cannot be false. Remove it.")
    .optional(),
});

export const TIERS = { operational, confidence, accuracy, calibration };

export const readinessSchema = z
  .object({
    operational: operational.nullable().optional().describe("Has it run often enough?"),
    confidence: confidence.nullable().optional().describe("Is it sure enough?"),
    accuracy: accuracy.nullable().optional().describe("Is it right often enough?"),
    calibration: calibration.nullable().optional().describe("Can its confidence be believed?"),
  })
  .nullable()
  .describe("Criteria for going into production. A tier replaces the inherited one, and null removes it");
