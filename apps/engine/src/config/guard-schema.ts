import { z } from "zod";

const instant = z.iso.datetime({ offset: true, error: 'Give a time with its zone, such as "2027-11-25T00:00:00Z".' });

const freeze = z
  .object({
    cron: z.string().min(1).optional().describe("When each freeze begins"),
    timezone: z.string().min(1).optional().describe("Of cron. Default UTC"),
    hours: z.number().positive().max(8784).optional().describe("How long each freeze lasts"),
    from: instant.optional(),
    to: instant.optional(),
  })
  .superRefine(({ cron, timezone, hours, from, to }, context) => {
    const isRepeating = cron !== undefined && hours !== undefined && (from ?? to) === undefined;
    const isSingle = from !== undefined && to !== undefined && (cron ?? hours ?? timezone) === undefined;
    if (!isRepeating && !isSingle) context.addIssue('A freeze needs either "cron" and "hours", or "from" and "to".');
  });

/** An entry of `guards` in the config. */
export const guardSchema = z.object({
  rate_limit: z
    .object({
      key: z
        .string()
        .min(1)
        .optional()
        .describe("A template. Calls with the same key share the limit. Default: all do"),
      max: z.number().int().min(1).max(10_000),
      window_seconds: z
        .number()
        .positive()
        .max(366 * 86_400),
    })
    .optional(),
  freezes: z.array(freeze).optional().describe("Times in which the step may not be called"),
  requires_approval: z.boolean().optional().describe("Whether a person must have approved an earlier step"),
});

export type Guard = z.output<typeof guardSchema>;

export const GUARD_KEYS: readonly string[] = Object.keys(guardSchema.shape);
