import { parseLossless } from "@stepgate/json-fields";
import { z } from "zod";

/** A field that is read as absent when a server gives it another shape, so that one odd field cannot lose a reply. */
export function lenient<Schema extends z.ZodType>(schema: Schema): z.ZodCatch<z.ZodOptional<Schema>> {
  return schema.optional().catch(undefined);
}

const anyObject = z.record(z.string(), z.unknown());

const responseSchema = z.object({
  type: z.literal("res"),
  id: z.string(),
  ok: z.boolean(),
  payload: anyObject.catch({}),
  error: z
    .object({
      code: lenient(z.string()),
      message: z.string().catch("no reason given"),
      retryAfterMs: lenient(z.number()),
      details: lenient(anyObject),
    })
    .catch({ message: "no reason given" }),
});

const eventSchema = z.object({ type: z.literal("event"), event: z.string(), payload: anyObject.catch({}) });
const frameSchema = z.discriminatedUnion("type", [responseSchema, eventSchema]);

export type ResponseFrame = z.infer<typeof responseSchema>;
export type Frame = z.infer<typeof frameSchema>;

/** Undefined for text that is not a frame. */
export function parseFrame(text: string): Frame | undefined {
  try {
    return frameSchema.safeParse(parseLossless(text)).data;
  } catch {
    return undefined;
  }
}
