import { basename, dirname } from "node:path";
import type { Problem } from "@stepgate/core";
import { isRecord } from "@stepgate/core/host";
import { listYamlFiles, parseYaml, readYamlFile, YamlSource } from "@stepgate/yaml-file";
import type { FileInfo } from "../api/engine.js";
import type { EngineOptions, ValidateOptions } from "../api/options.js";
import { checkCalls } from "./check-calls.js";
import { Place } from "./place.js";
import { readLibraryStep } from "./read-library-step.js";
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

  const library = new Map<string, YamlSource>();
  const libraryFiles: FileInfo[] = [];
  for (const file of await list(request.libraryDirectory))
    libraryFiles.push(await readLibraryStep(await open(file), library, loader, file in drafts));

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
    // Of two files with one name, the one that is already in force keeps it.
    const [keeper, other] =
      earlier && lastGood.get(pipeline.source.file)?.name === pipeline.name
        ? [pipeline, earlier.read]
        : [earlier?.read, pipeline];
    if (keeper)
      new Place(other.problems, other.source)
        .at("name")
        .error(`${basename(keeper.source.file)} already has a pipeline called "${pipeline.name}". Rename one.`);
    entries.push({ read: pipeline, inForce: undefined });
  }

  const unread = new Set(
    (await Promise.all([...new Set(request.files.map(dirname))].map(list)))
      .flat()
      .filter((file) => !listed.includes(file) && !request.files.includes(file)),
  );
  // Grows as it goes, so that a child's own children are found too.
  for (const entry of entries) {
    for (const { name } of entry.read.children) {
      for (const file of byName(name) ? [] : unread) {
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
  return { entries, library: libraryFiles };
}

function settle(entries: readonly SetEntry[], lastGood: SetRequest["lastGood"]): void {
  const sound = entries.filter(({ read }) => read.pipeline && !hasErrors(read.problems));
  const taken = new Set(sound.map(({ read }) => read.name));
  for (const entry of entries) {
    const earlier = lastGood.get(entry.read.source.file);
    entry.inForce = sound.includes(entry) ? entry.read : earlier && !taken.has(earlier.name) ? earlier : undefined;
  }
}
