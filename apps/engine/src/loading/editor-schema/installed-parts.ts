import type { StandardSchemaV1 } from "@standard-schema/spec";
import type { BaseExecutor, ExecutorClass } from "@stepgate/core";
import { type JsonSchema, jsonSchemaOf } from "@stepgate/core/host";
import { findExport } from "../../executors/construct.js";
import { listedIn } from "../../executors/find-packages.js";
import { LOG_CHANNEL, logChannel } from "../../executors/log-channel.js";
import type { Registry } from "../../executors/registry.js";
import type { Sources } from "../../intake/sources.js";

export type SchemasByName = Map<string, JsonSchema>;

export interface InstalledParts {
  readonly executors: SchemasByName;
  readonly checks: SchemasByName;
  readonly channels: SchemasByName;
  readonly sources: SchemasByName;
  /** By dotted path. Several executors may read the same one. */
  readonly sections: (readonly [string, JsonSchema])[];
}

/** What the executors accept. One that cannot be loaded keeps its names, and accepts anything under them. */
export async function readInstalledParts(registry: Registry, sources: Sources): Promise<InstalledParts> {
  const channels: SchemasByName = new Map([[LOG_CHANNEL, jsonSchemaOf(logChannel.configSchema)]]);
  const parts: InstalledParts = { executors: new Map(), checks: new Map(), channels, sources: new Map(), sections: [] };
  for (const name of sources.typeNames)
    parts.sources.set(name, schemaOf((await sources.typeOf(name).catch(() => undefined))?.configSchema));
  for (const name of registry.names) {
    const installed = registry.packageOf(name);
    const module = await installed?.load().catch(() => undefined);
    const exported = findExport(module?.default, name);
    const Class = typeof exported === "function" ? exported : undefined;
    const executor = await registry.get(name).catch(() => unconfigured(Class));
    parts.executors.set(name, executor?.configJsonSchema ?? schemaOf(executor?.configSchema));
    for (const extra of ["checks", "channels"] as const) {
      for (const key of installed ? listedIn(installed, extra) : Object.keys(executor?.[extra] ?? {}))
        if (!parts[extra].has(key)) parts[extra].set(key, schemaOf(executor?.[extra]?.[key]?.configSchema));
    }
    for (const path of registry.sectionsOf(name)) parts.sections.push([path, schemaOf(Class?.configSections?.[path])]);
  }
  return parts;
}

/** The schema should not depend on whether a secret is set here. */
function unconfigured(Class: ExecutorClass | undefined): BaseExecutor | undefined {
  try {
    return Class && Reflect.construct(Class, []);
  } catch {
    return undefined;
  }
}

function schemaOf(schema: StandardSchemaV1 | undefined): JsonSchema {
  return schema?.["~standard"] ? jsonSchemaOf(schema) : {};
}
