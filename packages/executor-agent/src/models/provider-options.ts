import type { JSONValue } from "ai";
import type { ThinkingLevel } from "./model-name.js";
import type { Provider } from "./providers.js";
import type { Quirks } from "./quirks.js";

type Options = Record<string, JSONValue | undefined>;
type Level = ThinkingLevel | undefined;

const THINKING_BUDGETS = { minimal: 1024, low: 2048, medium: 8192, high: 16_384, xhigh: 30_000 } as const;
/** Claude up to 4.6 takes a budget of tokens. Later ones take only an effort. Gateways write 4-5 as 4.5. */
const TAKES_EFFORT = /claude-(?![34][-.]|[a-z]+-3|[a-z]+-4([-.][0-6](?!\d)|-\d{8}|[@:]|$))/;
/** Not every Gemini takes `minimal` or `xhigh`, and from 3 on none can stop thinking. */
const GEMINI_LEVELS = {
  off: "low",
  minimal: "low",
  low: "low",
  medium: "medium",
  high: "high",
  xhigh: "high",
} as const;
const GEMINI_2_MOST = 24_576;
const GEMINI_2_PRO_LEAST = 128;

/** The thinking level, and what else a protocol always needs, in its SDK's words. */
export function providerOptions(
  { protocol }: Provider,
  model: string,
  level: Level,
  quirks: Quirks,
): Record<string, Options> {
  switch (protocol) {
    case "anthropic":
      return { anthropic: anthropicOptions(model, level, quirks) };
    case "openai":
      return { openai: responsesOptions(level, quirks) };
    case "google":
      return { google: level ? { thinkingConfig: geminiThinking(model, level) } : {} };
    case "openai_chat":
      return { openaiCompatible: level ? { reasoningEffort: effortOf(level) } : {} };
  }
}

function anthropicOptions(model: string, level: Level, quirks: Quirks): Options {
  if (level === "off") return { thinking: { type: "disabled" } };
  const binding = quirks.has("bound_thinking") ? { blockBinding: { prefixMismatchBehavior: "drop_block" } } : undefined;
  if (level === undefined) return { thinking: binding };
  if (!binding && !TAKES_EFFORT.test(model))
    return { thinking: { type: "enabled", budgetTokens: THINKING_BUDGETS[level] } };
  return {
    thinking: { type: "adaptive", display: "summarized", ...binding },
    effort: level === "minimal" ? "low" : level,
  };
}

/** OpenAI is asked to keep nothing, so the model's reasoning has to travel with the history. */
function responsesOptions(level: Level, quirks: Quirks): Options {
  if (quirks.has("no_reasoning")) return { store: false, forceReasoning: false };
  const always = { store: false, include: ["reasoning.encrypted_content"] };
  if (level === undefined) return always;
  const reasoningSummary = level === "off" || quirks.has("no_summary") ? undefined : "auto";
  // The SDK would drop the level for a name that it does not know, such as that of an Azure deployment.
  return { ...always, forceReasoning: true, reasoningEffort: effortOf(level), reasoningSummary };
}

function geminiThinking(model: string, level: ThinkingLevel): Options {
  const includeThoughts = level !== "off";
  if (!model.includes("gemini-2")) return { includeThoughts, thinkingLevel: GEMINI_LEVELS[level] };
  if (level === "off") return { thinkingBudget: model.includes("-pro") ? GEMINI_2_PRO_LEAST : 0 };
  return { includeThoughts, thinkingBudget: Math.min(THINKING_BUDGETS[level], GEMINI_2_MOST) };
}

function effortOf(level: ThinkingLevel): string {
  return level === "off" ? "none" : level;
}
