import type { Engine } from "@stepgate/engine";

const TOKEN_SHAPE = /(?<![0-9a-f])[0-9a-f]{32}(?![0-9a-f])/g;

/** An executor may put its wait's token anywhere, such as in a logged link or an error, so the whole text is searched. */
export async function hideWaitTokens(engine: Engine, text: string): Promise<string> {
  const tokens = new Set<string>();
  for (const candidate of new Set(text.match(TOKEN_SHAPE))) if (await engine.getWait(candidate)) tokens.add(candidate);
  return tokens.size === 0 ? text : text.replace(TOKEN_SHAPE, (found) => (tokens.has(found) ? "***" : found));
}
