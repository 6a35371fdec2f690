import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import type { Command } from "commander";
import { CommandError } from "../errors.js";
import { stderr } from "../output/streams.js";
import { printCreated, readTemplate, refuseExisting, writeNewFiles } from "../scaffold/scaffold.js";

const NAME = /^[a-z][a-z0-9]*([-_][a-z0-9]+)*$/;

export function addNewCommand(program: Command): void {
  program
    .command("new")
    .description("make a package of your own")
    .command("executor")
    .description("make a TypeScript executor package, in ./stepgate-executor-NAME")
    .argument("<name>", "what steps write after executor:")
    .action((name: string, _options: object, command: Command) => {
      if (!NAME.test(name) || name.length > 64)
        throw new CommandError(
          `"${name}" cannot name an executor. Use up to 64 lower-case letters, digits, - and _, starting with a letter, as in disk-space.`,
        );
      const directory = `stepgate-executor-${name}`;
      const files = readTemplate("executor", { NAME: name, CLASS: classNameOf(name), ...coreValues() });
      refuseExisting(directory, [...files.keys()]);
      writeNewFiles(directory, files);
      printCreated(command, directory, [...files.keys()], ["npm install", "npm test", "stepgate run try"]);
    });
}

function classNameOf(name: string): string {
  const stem = name.replace(/(?:^|[-_])(.)/g, (_match: string, first: string) => first.toUpperCase());
  // The package imports BaseExecutor.
  return `${stem === "Base" ? "MyBase" : stem}Executor`;
}

/** The package builds against the copy of core that this command uses, so it needs no registry to have one. */
function coreValues(): Record<string, string> {
  const file = createRequire(import.meta.url).resolve("@stepgate/core/package.json");
  const manifest: { version: string; dependencies: { zod: string } } = JSON.parse(readFileSync(file, "utf8"));
  if (!existsSync(join(dirname(file), "dist/index.d.ts")))
    stderr.line('The types of @stepgate/core are not built yet. Run "npm run setup" in the Stepgate clone first.');
  return {
    CORE_LINK: JSON.stringify(`file:${dirname(file)}`),
    CORE_RANGE: `>=${manifest.version} <${Number.parseInt(manifest.version, 10) + 1}`,
    ZOD_RANGE: manifest.dependencies.zod,
  };
}
