import { type JsonSchema, jsonSchemaOf } from "../config/json-schema.js";
import type { BaseExecutor } from "../contract/base-executor.js";
import type { InstalledPackage } from "../contract/host.js";
import { isRecord } from "./plain-data.js";

// The contract's defaults for what a package does not declare. Packages for Stepgate 0.1 rely on them.

/** The key of `executor_config` that names an agent. `isSure` is false if the executor may have no agents. */
export function agentKeyOf({ agentKey, configJsonSchema, configSchema }: BaseExecutor): {
  key: string;
  isSure: boolean;
} {
  if (agentKey) return { key: agentKey, isSure: true };
  const keys = ((configJsonSchema as JsonSchema | undefined) ?? jsonSchemaOf(configSchema)).properties;
  return { key: "agent", isSure: agentKey !== null && (!keys || "agent" in keys) };
}

/** The config keys that name folders of the package's own files, each with its default. */
export function foldersOf({ manifest: { folders, sections } }: InstalledPackage): [key: string, fallback: string][] {
  if (isRecord(folders)) return Object.entries(folders).map(([key, fallback]) => [key, String(fallback)]);
  const named = [sections].flat().flatMap((section) => /^(\w+)_dir$/.exec(String(section))?.[1] ?? []);
  return named.map((stem) => [`${stem}_dir`, stem]);
}
