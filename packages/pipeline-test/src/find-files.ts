import { readdir, stat } from "node:fs/promises";
import { join, resolve } from "node:path";
import { StepgateError } from "@stepgate/core";

export const TEST_FILE: RegExp = /\.test\.ya?ml$/i;

/** A path with no test file is an error, so that a mistyped one cannot pass in CI. */
export async function findTestFiles(paths: readonly string[]): Promise<string[]> {
  const found: string[] = [];
  for (const path of paths) {
    const stats = await stat(path).catch(() => undefined);
    if (!stats) throw notFound(`There is no file or folder ${path}. Check the path.`);
    const files = stats.isDirectory()
      ? await walk(resolve(path))
      : [resolve(path)].filter((file) => TEST_FILE.test(file));
    if (files.length === 0) {
      const cause = stats.isDirectory() ? `There is no test file in ${resolve(path)}` : `${path} is not a test file`;
      throw notFound(`${cause}. A test file's name ends in .test.yaml.`);
    }
    found.push(...files);
  }
  return [...new Set(found)];
}

async function walk(directory: string): Promise<string[]> {
  const files: string[] = [];
  const entries = await readdir(directory, { withFileTypes: true });
  for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
    if (entry.name.startsWith(".") || entry.name === "node_modules") continue;
    if (entry.isDirectory()) files.push(...(await walk(join(directory, entry.name))));
    else if (TEST_FILE.test(entry.name)) files.push(join(directory, entry.name));
  }
  return files;
}

function notFound(message: string): StepgateError {
  return new StepgateError(message, { code: "not_found" });
}
