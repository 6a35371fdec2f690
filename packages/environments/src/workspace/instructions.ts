import { posix } from "node:path";
import type { Logger } from "@stepgate/core";
import { valueAt } from "@stepgate/core/host";
import { decodeText, parseYaml } from "@stepgate/yaml-file";
import { SANDBOX_ID } from "../catalog/environment-file.js";
import type { Environment } from "../contract.js";
import { passOver } from "../tools/walk.js";
import type { Place, WorkLocation } from "./place.js";

const MAX_INSTRUCTION_BYTES = 64 * 1024;
const MAX_SKILLS = 100;
const MAX_DESCRIPTION_CHARACTERS = 1024;

export function describeLocation({ environment, environments }: WorkLocation): string {
  const lines = environments.map(
    ({ id, description, workingDirectory }) =>
      `- ${id}${id === environment ? " (default)" : ""}, in ${workingDirectory}: ${description}`,
  );
  const choice = lines.length > 1 ? " Each has its own files. A tool's executor argument picks one." : "";
  return `Your file and command tools run on these executors.${choice}\n${lines.join("\n")}`;
}

/** The part of a system prompt that depends on the work location. */
export async function readInstructions(place: Place, canRead: boolean, logger: Logger): Promise<string> {
  const { location } = place;
  const { environment: id, workingDirectory } = location;
  await place.check();
  const environment = await place.open(id);
  const sections = [`# Work location\n\n${describeLocation(location)}`];

  const folders = await place.projectFolders();
  const readProject = async (folder: string): Promise<string[]> => {
    const file = posix.join(folder, "AGENTS.md");
    const reading = readText(environment, file);
    // A folder further up may be somebody else's.
    const text = await (folder === workingDirectory ? reading : reading.catch(passOver));
    return text ? [`From ${file} on ${id}:\n\n${text}`] : [];
  };
  const project = (await Promise.all(folders.map(readProject))).flat();
  if (project.length > 1) project.unshift("Where these files differ, a later one wins.");
  if (project.length > 0) sections.push("# Project instructions", ...project);
  if (!canRead) return sections.join("\n\n");

  const skillFolders = folders.map((folder) => posix.join(folder, ".agents/skills")).reverse();
  const skills = await readSkills(environment, id, skillFolders, logger);
  if (location.environments.some((other) => other.id === SANDBOX_ID)) {
    skills.push(...(await readSkills(await place.open(SANDBOX_ID), SANDBOX_ID, ["/skills"], logger)));
  }
  if (skills.length > 0) {
    sections.push(`# Skills\n\nWhen one fits the task, read its file with read_file first.\n${skills.join("\n")}`);
  }
  return sections.join("\n\n");
}

/** Of two skills whose folders have one name, that in the earlier directory is offered. */
async function readSkills(
  environment: Environment,
  id: string,
  directories: readonly string[],
  logger: Logger,
): Promise<string[]> {
  const listings = await Promise.all(directories.map((directory) => environment.list(directory).catch(passOver)));
  const found = new Map<string, string>();
  for (const [index, directory] of directories.entries()) {
    for (const name of (listings[index] ?? []).map((entry) => entry.name).sort()) {
      if (!found.has(name)) found.set(name, posix.join(directory, name, "SKILL.md"));
    }
  }
  if (found.size > MAX_SKILLS)
    logger.warn(`Only the first ${MAX_SKILLS} of the ${found.size} skills on ${id} are offered.`);
  const describe = async ([folder, file]: [string, string]): Promise<string[]> => {
    const text = await readText(environment, file).catch(passOver);
    if (text === undefined) return [];
    const header = /^---\r?\n(.*?)\r?\n---/s.exec(text)?.[1] ?? "";
    const parsed = parseYaml(header, file).value;
    // A description often has a colon in it and no quotes, which is not YAML.
    const field = (key: string): string =>
      String(valueAt(parsed, [key]) ?? new RegExp(`^${key}:(.*)`, "m").exec(header)?.[1] ?? "")
        .replace(/\s+/g, " ")
        .trim()
        .slice(0, MAX_DESCRIPTION_CHARACTERS);
    if (field("description")) return [`- ${field("name") || folder} (${file} on ${id}): ${field("description")}`];
    logger.warn(`The skill ${file} on ${id} is not offered. Give it a description between two --- lines at its top.`);
    return [];
  };
  return (await Promise.all([...found].slice(0, MAX_SKILLS).map(describe))).flat();
}

async function readText(environment: Environment, path: string): Promise<string | undefined> {
  const found = await environment.stat(path);
  if (found?.type !== "file") return undefined;
  const isCut = found.size > MAX_INSTRUCTION_BYTES;
  const bytes = await environment.readFile(path, { start: 0, length: MAX_INSTRUCTION_BYTES });
  const text = decodeText(bytes, { isCut }).trim();
  return isCut ? `${text}\n[Cut at 64 KB. Read the file for the rest.]` : text;
}
