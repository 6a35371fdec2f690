import type { Command } from "commander";
import { quoteWord } from "./output/quote-word.js";

export interface GlobalOptions {
  readonly config?: string;
  readonly json?: boolean;
}

/** `--config` and `--json`, wherever on the command line they stood. */
export function globalOptions(command: Command): GlobalOptions {
  return command.optsWithGlobals<GlobalOptions>();
}

/** A command line that the user can paste, with the `--config` that they gave. */
export function commandLine(command: Command, ...words: readonly string[]): string {
  const { config } = globalOptions(command);
  return ["stepgate", ...words, ...(config === undefined ? [] : ["--config", config])].map(quoteWord).join(" ");
}
