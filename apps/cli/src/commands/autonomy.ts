import type { Command } from "commander";
import { autonomyLines } from "../autonomy/describe.js";
import { withClient } from "../client/with-client.js";
import { describeDatabase } from "../database/describe-database.js";
import { requireDatabase } from "../database/missing-database.js";
import { globalOptions } from "../global-options.js";
import { paint } from "../output/line.js";
import { stderr, stdout } from "../output/streams.js";
import { notBlank } from "../parse-options.js";

interface RevokeOptions {
  readonly step?: string;
  readonly reason?: string;
}

export function addAutonomyCommand(program: Command): void {
  const autonomy = program.command("autonomy").description("show or revoke what a pipeline's approvals have earned");
  autonomy
    .command("show", { isDefault: true })
    .description("say whether autonomy is earned, on what evidence, and what is still needed (the default)")
    .argument("<pipeline>", "its name")
    .action(show);
  autonomy
    .command("revoke")
    .description("set the evidence aside, so that people are asked until autonomy is earned again")
    .argument("<pipeline>", "its name")
    .option("--step <name>", "only this approval (default: all of the pipeline's)", notBlank)
    .option("--reason <text>", "why, for the pipeline's page and the notification")
    .action(revoke);
}

async function show(pipeline: string, _options: object, command: Command): Promise<void> {
  const report = await withClient(command, "read", (client) => client.getAutonomy(pipeline));
  if (globalOptions(command).json) stdout.json(report);
  else if (report.approvals.length > 0) stdout.lines(autonomyLines(command, report));
  else stderr.line(`No step of "${pipeline}" has autonomy. Add "autonomy" to an approval's executor_config.`);
}

function revoke(pipeline: string, options: RevokeOptions, command: Command): Promise<void> {
  requireDatabase(command, "nothing was revoked");
  return withClient(command, "act", async (client) => {
    // Any database would have nothing to revoke, so the command says which one it looked in.
    if (client.engine) stderr.line(paint("dim", `Database: ${await describeDatabase(client.engine.settings)}`));
    const result = await client.revokeAutonomy(pipeline, options);
    if (globalOptions(command).json) stdout.json(result);
    else stdout.line(result.message);
  });
}
