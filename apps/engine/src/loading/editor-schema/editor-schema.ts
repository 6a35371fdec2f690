import { type JsonObject, StepgateError } from "@stepgate/core";
import type { JsonSchema } from "@stepgate/core/host";
import type { FileKind } from "../../api/engine.js";
import type { Registry } from "../../executors/registry.js";
import type { Sources } from "../../intake/sources.js";
import { configFileSchema } from "./config-file.js";
import { type InstalledParts, readInstalledParts } from "./installed-parts.js";
import { PipelineFiles } from "./pipeline-files.js";

const BUILDERS: Readonly<Record<FileKind, (parts: InstalledParts) => JsonSchema>> = {
  pipeline: (parts) => new PipelineFiles(parts).pipeline(),
  step: (parts) => new PipelineFiles(parts).libraryStep(),
  config: configFileSchema,
};

export async function editorSchema(kind: FileKind, registry: Registry, sources: Sources): Promise<JsonObject> {
  if (!Object.hasOwn(BUILDERS, kind))
    throw new StepgateError(`There is no schema "${kind}". Choose pipeline, step or config.`, { code: "not_found" });
  // A copy, since its parts are the ones that the loader checks files with.
  return JSON.parse(JSON.stringify(BUILDERS[kind](await readInstalledParts(registry, sources))));
}
