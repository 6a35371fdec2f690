import type { RenderRequest } from "@stepgate/core";
import { isMarkup as isEscapedAsMarkup } from "@stepgate/core/host";

// Which texts keep their secrets masked, when an executor does not say. The others are acted on, and get real values.

export type MessageRule = (template: unknown, request: RenderRequest | undefined) => boolean;

/** All of a notification but its address, which is the text that may hold `${NAME}` or is a URL or a header. */
export const inNotification: MessageRule = (template, request) =>
  typeof template !== "string" ||
  !(request?.env || request?.strict || request?.escape === "url" || request?.escape === "header");

export const isMarkup: MessageRule = (_template, request) => isEscapedAsMarkup(request);

/** Markup, and the prompt with whatever the executor put round it, unless it is escaped for a program or is a setting too. */
export function inStep(promptTemplate: string, config: unknown): MessageRule {
  const prompt = promptTemplate.trim();
  return (template, request) => {
    if (request?.env || request?.strict || (request?.escape ?? "none") !== "none") return isMarkup(template, request);
    if (prompt === "" || typeof template !== "string" || !template.includes(prompt)) return false;
    return template === promptTemplate || !JSON.stringify(config).includes(JSON.stringify(template));
  };
}
