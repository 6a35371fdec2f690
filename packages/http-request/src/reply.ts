import type { LLMOutput } from "@stepgate/core";
import type { RawReply } from "./exchange.js";

const CONTEXT_CHARACTERS = 200;
const RECORD_CHARACTERS = 500;
const PREVIEW_NOTE = `It has only the first ${CONTEXT_CHARACTERS} characters of the reply. Set parse_json on a webhook step and read a field, or set expose_response and read response.text.`;

export interface HttpReply {
  /** The method and the origin, which are all of a request that is safe to show. */
  readonly target: string;
  readonly status: number;
  readonly headers: RawReply["headers"];
  readonly text: string;
}

/** The output of a step whose request succeeded. */
export function replyToOutput(reply: HttpReply): LLMOutput {
  const preview = firstCharacters(reply.text, CONTEXT_CHARACTERS);
  const raw = toRawResponse(reply);
  return {
    confidence: 1,
    summary: `${reply.target} answered ${reply.status}.`,
    next_step_context: preview,
    raw_response: preview === reply.text ? raw : { ...raw, preview_note: PREVIEW_NOTE },
  };
}

export function toRawResponse({ status, text }: HttpReply): { status_code: number; body: string } {
  return { status_code: status, body: firstCharacters(text, RECORD_CHARACTERS) };
}

/** Counts whole characters, so that the cut never falls inside an emoji. */
function firstCharacters(text: string, count: number): string {
  return text.length <= count ? text : [...text.slice(0, count * 2)].slice(0, count).join("");
}
