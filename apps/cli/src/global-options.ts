import type { Command } from "commander";
import { quoteWord } from "./output/quote-word.js";
import { placeWords } from "./remote/url-option.js";

export interface GlobalOptions {
  readonly config?: string;
  readonly json?: boolean;
}

/** `--config` and `--json`, wherever on the command line they stood. */
export function globalOptions(command: Command): GlobalOptions {
  return command.optsWithGlobals<GlobalOptions>();
}

/** A command line that the user can paste, and that works on the same project or server as this one. */
export function commandLine(command: Command, ...words: readonly string[]): string {
  const { config } = globalOptions(command);
  const place = [...(config === undefined ? [] : ["--config", config]), ...placeWords(command, words[0] ?? "")];
  return ["stepgate", ...words, ...place].map(quoteWord).join(" ");
}
