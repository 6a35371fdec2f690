import { type JsonObject, StepgateError } from "@stepgate/core";
import { z } from "zod";
import type { Usage } from "../models/call-model.js";

/** A conversation as plain JSON. Its sandboxes and commands are not in it. */
export interface ExportedConversation {
  readonly version: 1;
  readonly agent: string;
  /** As `provider/model`. */
  readonly model: string;
  readonly location: {
    readonly environment: string;
    readonly workingDirectory: string;
    readonly environments: "all" | readonly string[];
    /** What each environment's id stood for, to tell at a resume whether it still does. */
    readonly definitions?: Readonly<Record<string, { readonly settings: string; readonly directory: string }>>;
  };
  readonly usage: Usage;
  /** It only ever grows, so a store can append. */
  readonly entries: readonly JsonObject[];
}

const text = z.string();
const count = z.int().min(0);
const answer = z.object({
  content: z.array(z.object({ type: text })),
  thinking: text,
  text,
  calls: z.array(z.object({ id: text, name: text })),
});

const schema = z.object({
  version: z.literal(1),
  agent: text,
  model: text,
  location: z.object({
    environment: text,
    workingDirectory: text,
    environments: z.union([z.literal("all"), z.array(text)]),
    definitions: z.record(text, z.object({ settings: text, directory: text })).optional(),
  }),
  usage: z.object({ input_tokens: z.number(), output_tokens: z.number() }),
  entries: z.array(
    z.discriminatedUnion("kind", [
      z.object({ kind: z.enum(["task", "note"]), text }),
      z.object({ kind: z.literal("answer"), model: text, answer }),
      z.object({ kind: z.literal("result"), output: z.object({ text }) }),
      z.object({ kind: z.literal("shortened"), keep: count, characters: count }),
      z.object({ kind: z.literal("summary"), keep: count, text }),
      z.object({ kind: z.enum(["withdrawn", "cleared"]) }),
    ]),
  ),
});

export function checkExported(given: unknown): void {
  const [issue] = schema.safeParse(given).error?.issues ?? [];
  if (!issue) return;
  const message = `The conversation cannot be opened, because it is damaged or from a later version. At ${issue.path.join(".") || "its top"}: ${issue.message}.`;
  throw new StepgateError(message, { code: "bad_conversation" });
}
