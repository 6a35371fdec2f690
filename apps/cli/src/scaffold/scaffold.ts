import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import type { Command } from "commander";
import { CommandError, messageOf } from "../errors.js";
import { EXIT } from "../exit-codes.js";
import { globalOptions } from "../global-options.js";
import { paint } from "../output/line.js";
import { quoteWord } from "../output/quote-word.js";
import { stdout } from "../output/streams.js";
import { placeWords } from "../remote/url-option.js";
import { CLI_DIRECTORY } from "../with-engine.js";

/** Keeps npm, the linter and `stepgate test` from taking a template for the real thing. */
const SUFFIX = ".tpl";

/** The files of a folder in `templates`, by path, with each `__KEY__` filled in. */
export function readTemplate(name: string, values: Readonly<Record<string, string>> = {}): Map<string, string> {
  const folder = join(CLI_DIRECTORY, "templates", name);
  const paths = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((path) => path.endsWith(SUFFIX));
  const fill = (text: string): string =>
    text.replace(/__([A-Z_]+?)__/g, (whole: string, key: string) => values[key] ?? whole);
  return new Map(
    paths.sort().map((path) => [path.slice(0, -SUFFIX.length), fill(readFileSync(join(folder, path), "utf8"))]),
  );
}

export function refuseExisting(directory: string, paths: readonly string[]): void {
  const taken = paths.map((path) => join(directory, path)).filter((path) => existsSync(path));
  if (taken.length > 0)
    throw new CommandError(
      `Nothing was written, since that would overwrite ${taken.join(", ")}. Use another folder, or move what is there.`,
      EXIT.failed,
    );
}

export function writeNewFiles(directory: string, files: Iterable<readonly [string, string]>): void {
  for (const [path, text] of files) {
    const file = join(directory, path);
    try {
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, text, { flag: "wx" });
    } catch (error) {
      throw new CommandError(
        `Cannot write ${file} (${messageOf(error)}). Use a folder that you can write to.`,
        EXIT.failed,
      );
    }
  }
}

export function printCreated(
  command: Command,
  directory: string,
  files: readonly string[],
  next: readonly string[],
): void {
  // Whoever came through npx has no `stepgate` on their PATH.
  const throughNpx = /^["']?stepgate\b/.test(process.env.npm_lifecycle_script ?? "");
  const here = next.map((line) =>
    line.startsWith("stepgate run ") ? [line, ...placeWords(command, "run")].join(" ") : line,
  );
  const steps = throughNpx ? here.map((line) => line.replace(/^stepgate /, "npx stepgate ")) : here;
  const commands = relative(".", directory) === "" ? steps : [`cd ${quoteWord(directory)}`, ...steps];
  if (globalOptions(command).json) {
    stdout.json({ directory: resolve(directory), files, next: commands });
    return;
  }
  stdout.lines(files.map((path) => [paint("green", "created "), join(directory, path)]));
  stdout.text("\nNext:");
  stdout.text(commands.join("\n"), "  ");
}
