import type { Logger } from "@stepgate/core";
import { parseJson } from "@stepgate/json-fields";
import type { JSONValue, LanguageModel, LanguageModelMiddleware } from "ai";
import type { ThinkingLevel } from "./model-name.js";
import { fetchDirectly, type Provider } from "./providers.js";

const THINKING_BUDGETS = { minimal: 1024, low: 2048, medium: 8192, high: 16_384, xhigh: 30_000 } as const;
/** Claude up to 4.6 takes a budget of tokens. Later ones take only an effort. */
const TAKES_EFFORT = /claude-(?!3-|[a-z]+-4(-[0-6](?!\d)|-\d{8}|@|$))/;

export async function createModel(provider: Provider, model: string, logger: Logger): Promise<LanguageModel> {
  const { wrapLanguageModel } = await import("ai");
  const options = {
    baseURL: provider.base_url,
    apiKey: provider.api_key,
    headers: provider.headers,
    fetch: fetchDirectly,
  };
  const create =
    provider.protocol === "anthropic"
      ? (await import("@ai-sdk/anthropic")).createAnthropic(options)
      : (await import("@ai-sdk/openai-compatible")).createOpenAICompatible({
          ...options,
          name: "openaiCompatible",
          includeUsage: true,
        });
  return wrapLanguageModel({ model: create(model), middleware: mendStream(logger) });
}

export function thinkingOptions(
  { protocol }: Provider,
  model: string,
  level: ThinkingLevel | undefined,
): Record<string, Record<string, JSONValue>> {
  if (level === undefined) return {};
  if (protocol === "openai_chat") return { openaiCompatible: { reasoningEffort: level === "off" ? "none" : level } };
  if (level === "off") return { anthropic: { thinking: { type: "disabled" } } };
  return TAKES_EFFORT.test(model)
    ? { anthropic: { thinking: { type: "adaptive" }, effort: level === "minimal" ? "low" : level } }
    : { anthropic: { thinking: { type: "enabled", budgetTokens: THINKING_BUDGETS[level] } } };
}

/** The SDK would round a long id in a tool's arguments. It prints its warnings, with only a global switch for that. */
function mendStream(logger: Logger): LanguageModelMiddleware {
  return {
    specificationVersion: "v3",
    async wrapStream({ doStream }) {
      const { stream, ...rest } = await doStream();
      const quiet: typeof stream = stream.pipeThrough(
        new TransformStream({
          transform(part, controller): void {
            const warnings = part.type === "stream-start" ? part.warnings.splice(0) : [];
            for (const warning of warnings) logger.debug("The model's client gave a warning.", warning);
            controller.enqueue(part.type === "tool-call" ? { ...part, input: keepDigits(part.input) } : part);
          },
        }),
      );
      return { ...rest, stream: quiet };
    },
  };
}

function keepDigits(json: string): string {
  return JSON.stringify(parseJson(json)) ?? json;
}
