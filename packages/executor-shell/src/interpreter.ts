import { existsSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";
import { StepgateError } from "@stepgate/core";
import type { VerifiedScript } from "./verified-script.js";

const SHELL = /\b(ba|da|k|z|a)?sh\b/;

/**
 * The words that go before the script's path; none for a compiled program. Reading the `#!` line here, instead of
 * leaving it to the kernel, lets scripts run where the temporary folder is mounted `noexec`.
 */
export function interpreterOf({ name, bytes }: VerifiedScript): string[] {
  const refuse = (savedWith: string): StepgateError =>
    new StepgateError(
      `The script "${name}" was saved with ${savedWith}, which its interpreter cannot read. An operator has to save it as plain UTF-8 with LF line ends, and update its sha256.`,
      { code: "script_encoding" },
    );
  const start = bytes.subarray(0, 1024);
  if (/^(fffe|feff)/.test(start.toString("hex", 0, 2))) throw refuse("the UTF-16 encoding");
  const [line = ""] = start.toString().split("\n");
  const [, program, argument] = /^\uFEFF?#!\s*(\S+)\s*(.*?)\s*$/.exec(line) ?? [];
  if (!program && start.includes(0)) return [];

  const words = program ? [program, ...(argument ? [argument] : [])] : ["/bin/sh"];
  if (SHELL.test(words.join(" "))) {
    if (line.endsWith("\r")) throw refuse("Windows (CRLF) line ends");
    if (line.startsWith("\uFEFF")) throw refuse("a byte order mark");
  }
  // Linux passes the rest of the line as one word and macOS as several. `env` can use only the latter, or -S.
  return program?.endsWith("/env") && argument && !argument.startsWith("-")
    ? [program, ...argument.split(/\s+/)]
    : words;
}

/** With no PATH, `#!/usr/bin/env node` looks only in /usr/bin and /bin. This looks where the service would, too. */
export function locateInterpreter(words: readonly string[]): readonly string[] {
  const [program, name, ...rest] = words;
  if (!program?.endsWith("/env") || !name || !/^\w[\w.+-]*$/.test(name)) return words;
  const folders = ["/usr/bin", "/bin", ...(process.env.PATH ?? "").split(delimiter).filter(isAbsolute)];
  const found = folders.map((folder) => join(folder, name)).find(existsSync);
  return found ? [found, ...rest] : words;
}
