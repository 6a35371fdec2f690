import { appendFileSync, createReadStream, truncateSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createInterface } from "node:readline";
import { StepgateError } from "@stepgate/core";
import { isRecord } from "@stepgate/core/host";
import type { ConversationSummary } from "./chat.js";
import type { Claim } from "./claim.js";
import type { ExportedConversation } from "./host.js";
import { type Mask, maskData } from "./masking.js";
import { messagesIn } from "./messages.js";

// One JSON object a line. The first is the heading. Each other is an export with only the entries that are new.

const TITLE_CHARACTERS = 100;

export type Heading = Omit<ConversationSummary, "id" | "updated_at">;

export interface Contents {
  readonly heading: Heading;
  readonly conversation: ExportedConversation;
  /** Of the whole lines. A crash may have left part of another. */
  readonly bytes: number;
}

/** Undefined if the first line is not a heading. */
export async function readHeading(path: string): Promise<Heading | undefined> {
  const input = createReadStream(path, { highWaterMark: 4096 });
  try {
    for await (const line of createInterface({ input })) return parseHeading(line);
    return undefined;
  } finally {
    input.destroy();
  }
}

export async function readContents(path: string): Promise<Contents> {
  const whole = await readFile(path);
  const bytes = whole.lastIndexOf("\n") + 1;
  const [first = "", ...rest] = whole.toString("utf8", 0, bytes).split("\n").slice(0, -1);
  const damaged = (line: number): StepgateError =>
    new StepgateError(
      `${path}:${line}: This line is damaged, or is from a later Stepgate. Remove the lines from there on, or delete the conversation.`,
      { code: "damaged" },
    );
  const heading = parseHeading(first);
  if (!heading) throw damaged(1);
  const saves = rest.map((line, index) => {
    const save = parse(line);
    if (save?.version !== 1 || !Array.isArray(save.entries)) throw damaged(index + 2);
    return save as unknown as ExportedConversation;
  });
  const last = saves.at(-1);
  if (!last) throw damaged(2);
  return { heading, bytes, conversation: { ...last, entries: saves.flatMap(({ entries }) => entries) } };
}

/** Appends to one conversation's file, which it makes when the first thing has been said. */
export class ConversationFile {
  #bytes: number;
  #entries: number;
  #state: string | undefined;
  #mayBeTorn: boolean;

  constructor(
    private readonly path: string,
    readonly claim: Claim,
    private readonly mask: Mask,
    private readonly startedBy: string | null,
    readonly found?: Contents,
  ) {
    this.#bytes = found?.bytes ?? 0;
    this.#entries = found?.conversation.entries.length ?? 0;
    this.#state = found && stateOf(found.conversation);
    this.#mayBeTorn = found !== undefined;
  }

  /** Synchronous, so that the agent does nothing more until the system has what it did. */
  save(conversation: ExportedConversation): void {
    const state = stateOf(conversation);
    // The names and the directory are not masked, since the conversation could not be opened again without them.
    const entries = maskData(conversation.entries.slice(this.#entries), this.mask);
    const [first] = this.#bytes === 0 ? messagesIn(entries) : [];
    if (this.#bytes === 0 ? !first : entries.length === 0 && state === this.#state) return;
    const heading: Heading | undefined = first && {
      title: [...first.text.trim().replace(/\s+/g, " ")].slice(0, TITLE_CHARACTERS).join(""),
      agent: conversation.agent,
      started_by: this.startedBy,
      started_at: new Date().toISOString(),
    };
    const lines = [...(heading ? [heading] : []), { ...conversation, entries }];
    this.#append(lines.map((line) => `${JSON.stringify(line)}\n`).join(""));
    this.#entries = conversation.entries.length;
    this.#state = state;
  }

  #append(text: string): void {
    this.claim.check();
    try {
      if (this.#mayBeTorn) truncateSync(this.path, this.#bytes);
      appendFileSync(this.path, "", { mode: 0o600 });
      this.#mayBeTorn = true;
      appendFileSync(this.path, text);
      this.#mayBeTorn = false;
      this.#bytes += Buffer.byteLength(text);
    } catch (cause) {
      const message = `The conversation cannot be saved: ${(cause as Error).message}. Make room there, or check the folder's permissions.`;
      throw new StepgateError(message, { code: "write_failed", cause });
    }
  }
}

function stateOf(conversation: ExportedConversation): string {
  return JSON.stringify({ ...conversation, entries: [] });
}

function parseHeading(line: string): Heading | undefined {
  const heading = parse(line);
  return typeof heading?.title === "string" ? (heading as Heading) : undefined;
}

function parse(line: string): Record<string, unknown> | undefined {
  try {
    const value: unknown = JSON.parse(line);
    return isRecord(value) ? value : undefined;
  } catch {
    return undefined;
  }
}
