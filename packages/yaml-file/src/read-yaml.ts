import { readdir, readFile, stat } from "node:fs/promises";
import { isAbsolute, join, relative } from "node:path";
import type { Problem } from "@stepgate/core";
import { decodeText } from "./decode-text.js";
import {
  DEFAULT_YAML_LIMITS,
  parseYaml,
  tooLarge,
  unreadable,
  type YamlLimits,
  type YamlOptions,
} from "./parse-yaml.js";
import { YamlSource } from "./yaml-source.js";

const REASONS: Record<string, string> = {
  ENOENT: "There is no such file. Check the path.",
  EACCES: "This user may not read the file. Check its permissions.",
  EISDIR: "This is a folder. Name a file in it.",
};

/** Never throws: what is wrong is in the result's `problems`. */
export async function readYamlFile(
  file: string,
  limits: YamlLimits = DEFAULT_YAML_LIMITS,
  options: YamlOptions = {},
): Promise<YamlSource> {
  try {
    // UTF-16 takes up to twice the bytes of the same text.
    if ((await stat(file)).size > limits.file_bytes * 2 + 2) return tooLarge(file, limits);
    return parseYaml(decodeText(await readFile(file)), file, limits, options);
  } catch (error) {
    const { code = "", message } = error as NodeJS.ErrnoException;
    return unreadable(file, REASONS[code] ?? message);
  }
}

/** What an editor adds to a name, or a slip. An ending such as `.bak` or `.off` is there on purpose. */
const WRONG_ENDING = /^([^.].*)\.(?:ya?ml(?:\.(?:txt|rtf|docx?)|[.\s]+)|yalm|ymal|yam|ylm)$/i;

/**
 * The YAML files directly in a folder, by name, without hidden ones. A folder that does not exist has none.
 * `warn` hears of each file that is left out for an ending such as `.yaml.txt`.
 */
export async function listYamlFiles(directory: string, warn?: (problem: Problem) => void): Promise<string[]> {
  const names = await readdir(directory).catch((error: NodeJS.ErrnoException) => {
    if (error.code === "ENOENT") return [];
    throw error;
  });
  for (const name of names.sort()) {
    const stem = WRONG_ENDING.exec(name)?.[1];
    if (stem === undefined) continue;
    const message = `This file is not loaded, because its name does not end in .yaml or .yml. Save it as plain text named ${stem}.yaml.`;
    warn?.(new YamlSource(join(directory, name), undefined).locate({ severity: "warning", path: [], message }));
  }
  return names.filter((name) => /^[^.].*\.ya?ml$/i.test(name)).map((name) => join(directory, name));
}

/** `file:line:column: severity: message`, with a file under the working directory shown relative to it. */
export function formatProblem({ file, line, column, severity, message }: Problem): string {
  const near = isAbsolute(file) ? relative(process.cwd(), file) : file;
  return `${near.startsWith("..") ? file : near}:${line}:${column}: ${severity}: ${message}`;
}
