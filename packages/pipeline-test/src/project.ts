import { existsSync } from "node:fs";
import { dirname, join, resolve, sep } from "node:path";
import { type BaseExecutor, isStepgateError, type Problem } from "@stepgate/core";
import { isRecord, toStepgateError } from "@stepgate/core/host";
import { createEngine, type Engine, type EngineOptions } from "@stepgate/engine";
import { listYamlFiles, readYamlFile, type YamlSource } from "@stepgate/yaml-file";
import { TEST_FILE } from "./find-files.js";
import type { TestOptions } from "./results.js";

/** A pipeline that has loaded with the real executors, none of which has been started. */
export interface Project {
  readonly engine: Engine;
  readonly pipeline: string;
  /** Those that could be built. A pipeline that names another has not loaded. */
  readonly executors: readonly BaseExecutor[];
  /** How to load the same again. */
  readonly options: EngineOptions;
}

const CONFIG = "config.yaml";
const UNSET = /environment variable (\w+) is not set/g;

/** Reports to `source` why the pipeline does not load. The caller closes the engine. */
export async function openProject(
  source: YamlSource,
  reference: string,
  given: TestOptions,
): Promise<Project | undefined> {
  const directory = dirname(source.file);
  const base: EngineOptions = { ...given, config: given.config ?? findConfig(directory), runs: "own" };
  let file = /\.ya?ml$/i.test(reference) ? resolve(directory, reference) : undefined;
  let loaded = await load({ ...base, pipelineFiles: file ? [file] : [] });
  if (!file && !loaded.engine.listPipelines().some(({ name }) => name === reference)) {
    file = await findByName(directory, reference);
    if (file) {
      await loaded.engine.close();
      loaded = await load({ ...base, pipelineFiles: [file] });
    }
  }

  const all = loaded.engine.listPipelines();
  const found = all.find((info) => (file ? info.file === file : info.name === reference));
  if (found?.definition) return { ...loaded, pipeline: found.definition.name };
  await loaded.engine.close();
  const names = all.flatMap(({ name }) => name ?? []).join(", ") || "none";
  const message = found
    ? `The pipeline ${reference} does not load.`
    : `There is no pipeline "${reference}" beside this file or in pipeline_config_dir, which has: ${names}. Give its name, or its path from this file.`;
  source.report({ severity: "error", path: ["pipeline"], message });
  source.problems.push(...errorsOf(found?.problems ?? []));
  return undefined;
}

export function errorsOf(problems: readonly Problem[]): Problem[] {
  return problems.filter(({ severity }) => severity === "error");
}

/** An executor that cannot be built without a secret gets a made-up one, since it is never going to connect. */
async function load(options: EngineOptions): Promise<Omit<Project, "pipeline">> {
  const engine = await createEngine(options);
  const env = { ...(options.env ?? process.env) };
  const executors: BaseExecutor[] = [];
  let isLacking = false;
  for (const { name } of engine.listExecutors()) {
    try {
      executors.push(await engine.getExecutor(name));
    } catch (error) {
      if (!isStepgateError(error) || error.code !== "env_unset") continue;
      for (const [, variable = ""] of toStepgateError(error).message.matchAll(UNSET)) {
        isLacking ||= env[variable] === undefined;
        env[variable] ??= `https://${variable.toLowerCase()}.invalid`;
      }
    }
  }
  if (!isLacking) return { engine, executors, options };
  await engine.close();
  return load({ ...options, env });
}

function findConfig(directory: string): string | undefined {
  const cwd = process.cwd();
  const folders = [directory, dirname(directory)];
  if (directory === cwd) folders.pop();
  for (let folder = dirname(directory); folder.startsWith(cwd + sep); folder = dirname(folder)) folders.push(folder);
  return [...folders, cwd].map((folder) => join(folder, CONFIG)).find(existsSync);
}

async function findByName(directory: string, name: string): Promise<string | undefined> {
  for (const file of await listYamlFiles(directory)) {
    const { value } = TEST_FILE.test(file) ? { value: undefined } : await readYamlFile(file);
    if (isRecord(value) && value.name === name && "steps" in value) return file;
  }
  return undefined;
}
