import { basename } from "node:path";
import { isRecord, valueAt } from "@stepgate/core/host";
import type { YamlSource } from "@stepgate/yaml-file";
import type { FileInfo } from "../api/engine.js";
import { checkExecutorUse } from "./check-parts.js";
import { applyDraftRules } from "./draft-rules.js";
import { Place } from "./place.js";
import type { Loader } from "./read-pipeline.js";
import { libraryStepSchema } from "./step-schema.js";
import { newFacts, TemplateChecker } from "./template-checker.js";

export function libraryNameOf({ value }: YamlSource): string | undefined {
  return isRecord(value) && value.name != null ? String(value.name) : undefined;
}

/** Checks a library step by itself, and that it is the one that holds its name. */
export async function readLibraryStep(
  source: YamlSource,
  holders: ReadonlyMap<string, YamlSource>,
  loader: Loader,
  isDraft: boolean,
): Promise<FileInfo> {
  const problems = [...source.problems];
  const place = new Place(problems, source);
  const checked = source.hasErrors ? undefined : await place.check(libraryStepSchema, source.value ?? {});
  const name = libraryNameOf(source);
  const holder = name === undefined ? undefined : holders.get(name);
  if (holder && holder !== source)
    place.at("name").error(`${basename(holder.file)} already has a step called "${name}". Rename one.`);

  if (isDraft) await applyDraftRules(source.value, place, loader.registry, loader.variables);
  if (checked?.valid) {
    // Which steps and variables exist depends on the pipeline that uses it, and so does the rest of its config.
    const own = new Place([], source);
    const templates = new TemplateChecker(newFacts(loader.variables, [], {}), () => true);
    const { executor, executor_config = {}, prompt_template = "", when } = checked.value;
    templates.templates(prompt_template, own.at("prompt_template"));
    templates.condition(when, own.at("when"));
    const context = { registry: loader.registry, templates, children: [], executors: new Set<string>() };
    if (executor)
      await checkExecutorUse({ executor, executor_config }, checked.value.name, prompt_template, own, context);
    problems.push(
      ...own.problems.filter(({ severity, path }) => severity === "error" && valueAt(source.value, path) !== undefined),
    );
  }
  return { name, file: source.file, text: source.text, problems };
}
