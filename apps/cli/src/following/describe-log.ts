import type { RunLogEntry } from "@stepgate/engine";
import { describeAnswer } from "../approvals/describe.js";

/** An agent's trace event, a log line or an answer, as one text. Undefined for an event that tells nothing. */
export function describeLogEntry({ type, data }: Pick<RunLogEntry, "type" | "data">): string | undefined {
  if (type === "answer") return describeAnswer(data);
  const { type: kind, name, input, content, level, message, ...rest } = Object(data);
  if (type === "log") return `${level}: ${message}`;
  if (kind === "tool_call") return `→ ${show(name)} ${show(input)}`;
  if (kind === "tool_result") {
    const rewrite = rest.rewritten_input ? ` (a hook changed the input to ${show(rest.rewritten_input)})` : "";
    return `← ${show(name)}${rewrite} ${show(content)}`;
  }
  if (kind === "text") return show(content) || undefined;
  const details = Object.entries(rest)
    .filter(([, value]) => value !== null)
    .map(([key, value]) => `${key}=${show(value)}`);
  const said = [name, input, content, message].map(show).filter(Boolean);
  return [`${show(kind)}:`, ...said, ...details].join(" ").replace(/:$/, "");
}

function show(value: unknown): string {
  return (typeof value === "string" ? value : (JSON.stringify(value) ?? "")).trim();
}
