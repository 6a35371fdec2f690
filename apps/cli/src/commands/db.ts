import { resolve } from "node:path";
import type { Command } from "commander";
import { CommandError, codeOf } from "../errors.js";
import { globalOptions } from "../global-options.js";
import { stdout } from "../output/streams.js";
import { CLI_DIRECTORY, configFileOf } from "../with-engine.js";

export function addDbCommand(program: Command): void {
  program
    .command("db")
    .description("move the history to another database")
    .command("copy")
    .description("copy a SQLite history, waiting runs included, into the empty PostgreSQL that database.url names")
    .argument("<file>", "the SQLite file, such as .stepgate/runs.db")
    .action((file: string, _options: object, command: Command) => copy(file, command));
}

async function copy(file: string, command: Command): Promise<void> {
  const { loadSettings } = await import("@stepgate/engine/internal");
  const { url } = (await loadSettings({ config: configFileOf(command), packageDirectories: [CLI_DIRECTORY] })).database;
  if (!/^postgres/i.test(url))
    throw new CommandError("database.url is where the runs are copied to. Set it to a postgresql:// URL first.");
  const { copyFromSqlite } = await import("@stepgate/backend-postgres").catch((error: unknown) => {
    if (codeOf(error) !== "ERR_MODULE_NOT_FOUND") throw error;
    throw new CommandError("PostgreSQL needs one more package. Install @stepgate/backend-postgres beside stepgate.");
  });
  const copied = await copyFromSqlite(resolve(file), url);
  if (globalOptions(command).json) return stdout.json(copied);
  stdout.line(`Runs copied: ${copied.runs}. Unfinished: ${copied.unfinished}.`);
  stdout.line(`${file} is unchanged. Start nothing on it again, or its unfinished runs would go on in both places.`);
}
