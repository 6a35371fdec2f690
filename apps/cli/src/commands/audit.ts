import type { Command } from "commander";
import { type AuditOptions, printAudit } from "../audit/print-audit.js";
import { withClient } from "../client/with-client.js";
import { notBlank, wholeNumberFrom } from "../parse-options.js";

export function addAuditCommand(program: Command): void {
  program
    .command("audit")
    .description("list who did what, the newest first")
    .option("--run <id>", "only what was done to this run", notBlank)
    .option("--actor <name>", "only what was done by this one, such as ana or team:payments", notBlank)
    .option("--action <action>", "only this kind of act, such as start, answer, cancel, pause or write", notBlank)
    .option("--since <time>", "a time with its zone, a date, or a span such as 12h or 7d", notBlank)
    .option("--until <time>", "likewise", notBlank)
    .option("--limit <count>", "how many to list", wholeNumberFrom(1), 50)
    .option("--cursor <id>", "go on after this entry", notBlank)
    .option("--diff", "show what each write changed")
    .action((options: AuditOptions, command: Command) =>
      withClient(command, "read", (client) => printAudit(client, command, options)),
    );
}
