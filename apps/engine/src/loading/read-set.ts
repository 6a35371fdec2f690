import { basename, dirname } from "node:path";
import type { Problem } from "@stepgate/core";
import { isRecord } from "@stepgate/core/host";
import { listYamlFiles, parseYaml, readYamlFile, YamlSource } from "@stepgate/yaml-file";
import type { FileInfo } from "../api/engine.js";
import type { EngineOptions, ValidateOptions } from "../api/options.js";
import { checkCalls } from "./check-calls.js";
import { checkHiddenTriggers } from "./hidden-triggers.js";
import { byClaim, findHolders } from "./name-holders.js";
import { Place } from "./place.js";
import { libraryNameOf, readLibraryStep } from "./read-library-step.js";
import { type Loader, type ReadPipeline, readPipeline } from "./read-pipeline.js";

export interface SetRequest {
  readonly pipelineDirectory: string;
  readonly libraryDirectory: string;
  readonly inline: NonNullable<EngineOptions["pipelines"]>;
  readonly files: readonly string[];
  readonly drafts: NonNullable<ValidateOptions["drafts"]>;
  /** The versions that stay in force for a file that has errors, by file. */
  readonly lastGood: ReadonlyMap<string, ReadPipeline>;
}

export interface SetEntry {
  readonly read: ReadPipeline;
  inForce: ReadPipeline | undefined;
}

export interface PipelineSet {
  readonly entries: readonly SetEntry[];
  readonly library: readonly FileInfo[];
}

export const TEST_FILE: RegExp = /\.test\.ya?ml$/i;

export function hasErrors(problems: readonly Problem[]): boolean {
  return problems.some(({ severity }) => severity === "error");
}

/** Reads all pipelines and library steps, and checks them against each other. */
export async function readSet(request: SetRequest, loader: Loader): Promise<PipelineSet> {
  const { drafts, lastGood } = request;
  const open = (file: string): Promise<YamlSource> | YamlSource =>
    typeof drafts[file] === "string" ? parseYaml(drafts[file], file, loader.limits) : readYamlFile(file, loader.limits);
  const list = async (directory: string): Promise<string[]> => {
    const all = [
      ...(await listYamlFiles(directory)),
      ...Object.keys(drafts).filter((file) => dirname(file) === directory),
    ];
    return [...new Set(all)].filter((file) => drafts[file] !== null && !TEST_FILE.test(file)).sort();
  };

  const stepSources: YamlSource[] = [];
  for (const file of await list(request.libraryDirectory)) stepSources.push(await open(file));
  const stepHolders = findHolders(stepSources.map((source) => ({ name: libraryNameOf(source), source })));
  const library = new Map([...stepHolders].filter(([, { value }]) => isRecord(value)));
  const libraryFiles: FileInfo[] = [];
  for (const source of stepSources)
    libraryFiles.push(await readLibraryStep(source, stepHolders, loader, source.file in drafts));

  const entries: SetEntry[] = [];
  const byName = (name: string | undefined): SetEntry | undefined =>
    entries.find(({ read }) => name !== undefined && read.name === name);
  const read = (source: YamlSource): Promise<ReadPipeline> =>
    readPipeline(source, library, loader, source.file in drafts);
  const given = request.inline.map((item, index) =>
    typeof item === "string"
      ? parseYaml(item, `pipelines[${index}]`, loader.limits)
      : new YamlSource(`pipelines[${index}]`, item),
  );
  for (const file of request.files) given.push(await open(file));
  const listed = (await list(request.pipelineDirectory)).filter((file) => !request.files.includes(file));

  for (const item of [...given, ...listed]) {
    const pipeline = await read(typeof item === "string" ? await open(item) : item);
    const earlier = byName(pipeline.name);
    if (earlier && typeof item === "string" && given.includes(earlier.read.source)) continue;
    entries.push({ read: pipeline, inForce: undefined });
  }
  refuseNamesakes(entries, given.length);

  const unread = new Set(
    (await Promise.all([...new Set(request.files.map(dirname))].map(list)))
      .flat()
      .filter((file) => !listed.includes(file) && !request.files.includes(file)),
  );
  // Grows as it goes, so that a child's own children are found too.
  for (const entry of entries) {
    for (const { name } of entry.read.children) {
      if (byName(name)) continue;
      for (const file of [...unread].sort((a, b) => byClaim({ name, file: a }, { name, file: b }))) {
        const source = await open(file);
        if (!isRecord(source.value) || source.value.name !== name || !("steps" in source.value)) continue;
        unread.delete(file);
        entries.push({ read: await read(source), inForce: undefined });
        break;
      }
    }
  }

  settle(entries, lastGood);
  checkCalls(entries);
  settle(entries, lastGood);
  await checkHiddenTriggers(entries);
  return { entries, library: libraryFiles };
}

/** Those that the application gave come first in `entries`, and the first of them keeps its name. */
function refuseNamesakes(entries: readonly SetEntry[], givenCount: number): void {
  const all = entries.map(({ read }) => read);
  const holders = findHolders(all.slice(givenCount));
  for (const { name, source } of all.slice(0, givenCount).reverse()) if (name !== undefined) holders.set(name, source);
  for (const { name, source, problems } of all) {
    const holder = name === undefined ? undefined : holders.get(name);
    if (holder && holder !== source)
      new Place(problems, source)
        .at("name")
        .error(`${basename(holder.file)} already has a pipeline called "${name}". Rename one.`);
  }
}

function settle(entries: readonly SetEntry[], lastGood: SetRequest["lastGood"]): void {
  const sound = entries.filter(({ read }) => read.pipeline && !hasErrors(read.problems));
  const taken = new Set(sound.map(({ read }) => read.name));
  for (const entry of entries) {
    const earlier = lastGood.get(entry.read.source.file);
    entry.inForce = sound.includes(entry) ? entry.read : earlier && !taken.has(earlier.name) ? earlier : undefined;
  }
}
