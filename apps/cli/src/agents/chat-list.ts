import type { ConversationSummary } from "@stepgate/server/internal";
import { clip, time } from "../output/format.js";
import { stderr, stdout } from "../output/streams.js";
import { table } from "../output/table.js";

export function printConversations(conversations: readonly ConversationSummary[], json: boolean): void {
  if (json) stdout.json({ conversations });
  else if (conversations.length === 0) stderr.line("No conversation is stored.");
  else {
    const rows = conversations.map((one) => [
      one.id,
      time(one.updated_at),
      one.agent,
      one.started_by ?? "-",
      one.title,
    ]);
    const lines = table(["ID", "CHANGED", "AGENT", "BY", "FIRST MESSAGE"], rows);
    stdout.lines(stdout.isTerminal ? lines.map((line) => clip(line, stdout.columns)) : lines);
  }
}
