import { type RunContext, StepgateError } from "@stepgate/core";

export const URL_RULE = "The url must start with http:// or https:// and a host.";

export function parseHttpUrl(text: string): URL | undefined {
  // The parser would read `https:///a/b`, which is what an empty variable leaves, as the host `a`.
  if (!/^\s*https?:\/\/[^/\\\s]/i.test(text)) return undefined;
  return URL.parse(text) ?? undefined;
}

export function renderUrl(template: string, context: RunContext): URL {
  const url = parseHttpUrl(context.render(template, { escape: "url", env: true }));
  if (url) return url;
  // The text is not shown: many services put their secret in the path.
  throw new StepgateError(`${URL_RULE} Check it, and the variables in it.`, { code: "bad_url" });
}
