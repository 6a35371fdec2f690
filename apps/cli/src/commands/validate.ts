import { existsSync, statSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import type { Problem } from "@stepgate/core";
import type { Engine } from "@stepgate/engine";
import type { Command } from "commander";
import { codeOf } from "../errors.js";
import { EXIT } from "../exit-codes.js";
import { globalOptions } from "../global-options.js";
import { count, problemLines } from "../output/format.js";
import { paint } from "../output/line.js";
import { stderr, stdout } from "../output/streams.js";
import { withEngine } from "../with-engine.js";

interface Checked {
  readonly files: readonly string[];
  readonly problems: readonly Problem[];
  /** Where pipelines were looked for, if there were none. */
  readonly emptyAt?: string;
}

export function addValidateCommand(program: Command): void {
  program
    .command("validate")
    .description("check the config and pipelines without running anything")
    .argument("[paths...]", "files or folders (default: all that the config names)")
    .option("--strict", "fail on warnings too, and when there is nothing to check")
    .action(async (paths: string[], { strict = false }: { strict?: boolean }, command: Command) => {
      const config = globalOptions(command).config === undefined ? configAmong(paths) : undefined;
      const { files, problems, emptyAt } = await withEngine(
        command,
        (engine) => check(engine, paths),
        config ? { config } : {},
      ).catch(asConfigProblems);
      const errors = problems.filter(({ severity }) => severity === "error").length;
      const valid = errors === 0 && !(strict && (problems.length > 0 || emptyAt !== undefined));
      process.exitCode = valid ? EXIT.ok : EXIT.usage;
      if (emptyAt)
        stderr.line(`There are no pipelines to check in ${emptyAt}. Name a file or a folder, or give --config.`);
      if (globalOptions(command).json) return stdout.json({ valid, files, problems });
      stdout.lines(await problemLines(problems));
      const found = `${count(errors, "error")}, ${count(problems.length - errors, "warning")}.`;
      const verdict = paint(valid ? "green" : "red", problems.length === 0 ? "no problems." : found);
      if (files.length > 0) stdout.line(`Checked ${count(files.length, "file")}: `, verdict);
    });
}

/** Naming a project's config.yaml, or the folder that holds it, means that project. */
function configAmong(paths: readonly string[]): string | undefined {
  return paths
    .flatMap((path) => [path, join(path, "config.yaml")])
    .find((path) => /^config\.ya?ml$/.test(basename(path)) && existsSync(path));
}

async function check(engine: Engine, paths: readonly string[]): Promise<Checked> {
  const { listYamlFiles } = await import("@stepgate/yaml-file");
  const { config_file, pipeline_config_dir } = engine.settings;
  const isFolder = (path: string): boolean => existsSync(path) && statSync(path).isDirectory();
  const named = await Promise.all(paths.map((path) => (isFolder(path) ? listYamlFiles(resolve(path)) : resolve(path))));
  const files = new Set(named.flat().filter((file) => !/\.test\.ya?ml$/i.test(file)));
  if (paths.length === 0 || (config_file && files.has(config_file))) {
    for (const { file } of [...engine.listPipelines(), ...engine.listLibrarySteps()]) files.add(file);
    if (config_file) files.add(config_file);
  }
  const isEmpty = [...files].every((file) => file === config_file);
  // With no paths the engine also reports on executors' own files.
  const problems = await engine.validate(paths.length === 0 ? {} : { paths: [...files] });
  const place = files.size > 0 || paths.length === 0 ? pipeline_config_dir : paths.join(", ");
  return { files: [...files], problems, emptyAt: isEmpty ? place : undefined };
}

/** An engine does not open on a bad config. */
function asConfigProblems(error: unknown): Checked {
  const { problems = [] } = error as { problems?: readonly Problem[] };
  if (codeOf(error) !== "bad_config" || !problems[0]) throw error;
  return { files: [problems[0].file], problems };
}
