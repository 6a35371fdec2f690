import { takesDecision } from "@stepgate/core/host";
import type { Engine } from "@stepgate/engine";
import type { Caller } from "../access/roles.js";

const TOKEN_SHAPE = /(?<=^|[^0-9a-f]|%2f)[0-9a-f]{32}(?![0-9a-f])/g;

/**
 * A viewer gets no wait's token, and nobody gets that of a wait which is not for people to answer. An executor may put
 * one anywhere, such as in a logged link or an error, so the whole text is searched.
 */
export async function hideWaitTokens(engine: Engine, text: string, reader: Caller | undefined): Promise<string> {
  const tokens = new Set<string>();
  for (const candidate of new Set(text.match(TOKEN_SHAPE))) {
    const wait = await engine.getWait(candidate);
    if (wait && (reader?.role === "viewer" || !takesDecision(wait))) tokens.add(candidate);
  }
  return tokens.size === 0 ? text : text.replace(TOKEN_SHAPE, (found) => (tokens.has(found) ? "***" : found));
}

/** For a text that cannot wait for the database. It hides whatever looks like a token. */
export function hideTokenShapes(text: string): string {
  return text.replace(TOKEN_SHAPE, "***");
}
