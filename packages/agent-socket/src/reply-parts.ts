import { z } from "zod";
import { lenient } from "./frames.js";

/** One of the payloads of a result, or one of the blocks of a message. */
export const replyPartSchema = z.object({
  type: lenient(z.string()),
  text: lenient(z.string()),
  isReasoning: z.unknown().optional(),
});

/** What the agent answered. A part that the protocol marks as reasoning may hold a draft, and is left out. */
export function answerTexts(parts: readonly z.infer<typeof replyPartSchema>[]): string[] {
  return parts.flatMap(({ type = "", text, isReasoning }) =>
    isReasoning || /thinking|reasoning/.test(type) ? [] : (text ?? []),
  );
}
