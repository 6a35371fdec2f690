import { type RunContext, StepgateError } from "@stepgate/core";
import { encodeParameters } from "./parameters.js";
import type { RequestConfig } from "./request-config.js";

export const URL_RULE = "The url must start with http:// or https:// and a host.";

export function parseHttpUrl(text: string): URL | undefined {
  // The parser would read `https:///a/b`, which is what an empty variable leaves, as the host `a`.
  if (!/^\s*https?:\/\/[^/\\\s]/i.test(text)) return undefined;
  return URL.parse(text) ?? undefined;
}

export function renderUrl({ url: template, query }: RequestConfig, context: RunContext): URL {
  const url = parseHttpUrl(context.render(template, { escape: "url", env: true }));
  // The text is not shown: many services put their secret in the path.
  if (!url) throw new StepgateError(`${URL_RULE} Check it, and the variables in it.`, { code: "bad_url" });
  const added = query && encodeParameters("query", query, context, { env: true });
  if (added) url.search = url.search === "" ? added : `${url.search}&${added}`;
  return url;
}
