import type { JsonObject } from "@stepgate/core";
import { valueAt } from "@stepgate/core/host";
import type { Message } from "./chat.js";

/** What the person and the agent said. The other entries are the executor's own. */
export function messagesIn(entries: readonly JsonObject[]): Message[] {
  return entries.flatMap((entry): Message[] => {
    const text = entry.kind === "task" ? entry.text : entry.kind === "answer" && valueAt(entry, ["answer", "text"]);
    if (typeof text !== "string" || text.trim() === "") return [];
    return [{ role: entry.kind === "task" ? "user" : "assistant", text }];
  });
}

/** The person's last message, and the last answer to it. */
export function lastExchange(entries: readonly JsonObject[]): Message[] {
  const messages = messagesIn(entries);
  const [asked, ...answers] = messages.slice(messages.findLastIndex(({ role }) => role === "user"));
  return asked ? [asked, ...answers.slice(-1)] : [];
}
