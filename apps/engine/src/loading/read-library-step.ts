import { isRecord, valueAt } from "@stepgate/core/host";
import type { YamlSource } from "@stepgate/yaml-file";
import type { FileInfo } from "../api/engine.js";
import { findGuard } from "./check-guards.js";
import { checkExecutorUse } from "./check-parts.js";
import { applyDraftRules } from "./draft-rules.js";
import { refuseNamesake } from "./name-holders.js";
import { Place } from "./place.js";
import { checkPoll } from "./read-step.js";
import type { Reading } from "./reading.js";
import { Scope } from "./scope.js";
import { libraryStepSchema } from "./step-schema.js";

export function libraryNameOf({ value }: YamlSource): string | undefined {
  return isRecord(value) && value.name != null ? String(value.name) : undefined;
}

/** Checks a library step by itself, and that it is the one that holds its name. */
export async function readLibraryStep(source: YamlSource, reading: Reading): Promise<FileInfo> {
  const place = new Place(source);
  const { problems } = place;
  const checked = source.hasErrors ? undefined : await place.check(libraryStepSchema, source.value ?? {});
  const name = libraryNameOf(source);
  refuseNamesake("step", { name, place }, reading.library);
  await applyDraftRules({ value: source.value, place }, reading);
  await reading.readiness.read("", { value: source.value, place });
  if (checked?.valid) {
    // Which steps and variables exist depends on the pipeline that uses it, and so does the rest of its config.
    const own = new Place(source, []);
    const scope = new Scope(reading);
    const { name, executor, executor_config = {}, prompt_template = "", when } = checked.value;
    scope.templates(prompt_template, own.at("prompt_template"));
    scope.condition(when, own.at("when"));
    checkPoll(checked.value, own.at("poll"), scope);
    for (const [index, name] of (checked.value.guards ?? []).entries())
      findGuard({ name, place: own.at("guards", index) }, scope);
    if (executor) await checkExecutorUse({ executor, executor_config }, { name, prompt_template }, own, scope);
    problems.push(
      ...own.problems.filter(({ severity, path }) => severity === "error" && valueAt(source.value, path) !== undefined),
    );
  }
  return { name, file: source.file, text: source.text, problems };
}
