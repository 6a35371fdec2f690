import { type Command, Option } from "commander";
import { withClient } from "../client/with-client.js";
import { notBlank } from "../parse-options.js";
import { BREAKDOWNS, printStats, type StatsOptions } from "../stats/print-stats.js";

export function addStatsCommand(program: Command): void {
  program
    .command("stats")
    .description("show outcomes, durations, time to approve, tokens and cost, and the AI steps that need a mark")
    .addOption(new Option("--by <what>", "what the table lists").choices(BREAKDOWNS).default(BREAKDOWNS[0]))
    .option("--since <time>", "a date, or a span such as 7d (default: 30d)", notBlank)
    .option("--until <time>", "likewise (default: today)", notBlank)
    .addOption(
      new Option("--stage <stage>", "which runs to count").choices(["production", "testing"]).default("production"),
    )
    .option("--pipeline <name>", "only this pipeline", notBlank)
    .option("--team <name>", "only this team's runs", notBlank)
    .option("--step <name>", "only the steps of this name", notBlank)
    .option("--model <name>", "only the steps that used this model", notBlank)
    .action((options: StatsOptions, command: Command) =>
      withClient(command, "read", (client) => printStats(client, command, options)),
    );
}
