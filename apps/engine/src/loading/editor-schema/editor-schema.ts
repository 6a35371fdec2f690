import { type JsonObject, StepgateError } from "@stepgate/core";
import type { JsonSchema } from "@stepgate/core/host";
import type { Registry } from "../../executors/registry.js";
import { configFileSchema } from "./config-file.js";
import { type InstalledParts, readInstalledParts } from "./installed-parts.js";
import { PipelineFiles } from "./pipeline-files.js";

const BUILDERS: ReadonlyMap<string, (parts: InstalledParts) => JsonSchema> = new Map([
  ["pipeline", (parts: InstalledParts): JsonSchema => new PipelineFiles(parts).pipeline()],
  ["step", (parts: InstalledParts): JsonSchema => new PipelineFiles(parts).libraryStep()],
  ["config", configFileSchema],
]);

export async function editorSchema(kind: string, registry: Registry): Promise<JsonObject> {
  const build = BUILDERS.get(kind);
  if (!build)
    throw new StepgateError(`There is no schema "${kind}". Choose pipeline, step or config.`, { code: "not_found" });
  // A copy, since its parts are the ones that the loader checks files with.
  return JSON.parse(JSON.stringify(build(await readInstalledParts(registry))));
}
