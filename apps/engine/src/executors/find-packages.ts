import { readFileSync, realpathSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { CONTRACT_VERSION, type InstalledPackage } from "@stepgate/core";
import { isRecord, toStepgateError } from "@stepgate/core/host";

type Manifest = Readonly<Record<string, unknown>>;

const DEPENDENCY_FIELDS = ["dependencies", "optionalDependencies", "peerDependencies", "devDependencies"];

/**
 * The packages with a `stepgate` field among the dependencies of the projects that hold these folders, the earlier
 * project's first. It reads package.json files and imports nothing.
 */
export function findPackages(directories: readonly string[]): InstalledPackage[] {
  const found = new Map<string, InstalledPackage>();
  for (const directory of directories) {
    const project = firstManifest(ancestors(directory));
    if (!project) continue;
    const names = DEPENDENCY_FIELDS.flatMap((field) => Object.keys(Object(project.manifest[field])));
    const folders = ancestors(project.directory);
    const dependencies = names.flatMap(
      (name) => firstManifest(folders.map((folder) => join(folder, "node_modules", name))) ?? [],
    );
    // The project itself counts, so that an executor's author can try it where it stands.
    for (const { directory: root, manifest } of [project, ...dependencies]) {
      const name = String(manifest.name ?? root);
      if (!isRecord(manifest.stepgate) || found.has(name)) continue;
      const load = async (): Promise<Record<string, unknown>> => import(pathToFileURL(entryOf(root, manifest)).href);
      found.set(name, { name, version: String(manifest.version ?? ""), manifest: manifest.stepgate, load });
    }
  }
  return [...found.values()];
}

/** One of the lists in a package's `stepgate` field. */
export function listedIn({ manifest }: InstalledPackage, key: string): string[] {
  const list = manifest[key];
  return Array.isArray(list) ? list.map(String) : [];
}

/** Imports a package that is written for this contract. `unusable` makes the error, from the end of a sentence. */
export async function importPackage(
  installed: InstalledPackage,
  unusable: (why: string, cause?: unknown) => Error,
): Promise<Record<string, unknown>> {
  const { contract } = installed.manifest;
  if (typeof contract !== "number")
    throw unusable(`its package.json lacks stepgate.contract. Set it to ${CONTRACT_VERSION}.`);
  if (contract > CONTRACT_VERSION)
    throw unusable(`it needs contract ${contract}, and this engine has ${CONTRACT_VERSION}. Upgrade Stepgate.`);
  return installed.load().catch((cause: unknown) => {
    throw unusable(
      `importing it failed: ${toStepgateError(cause).message.split("\n")[0]}. Reinstall or rebuild it.`,
      cause,
    );
  });
}

function ancestors(directory: string): string[] {
  const parent = dirname(directory);
  return parent === directory ? [directory] : [directory, ...ancestors(parent)];
}

function firstManifest(directories: readonly string[]): { directory: string; manifest: Manifest } | undefined {
  for (const directory of directories) {
    try {
      const manifest: unknown = JSON.parse(
        readFileSync(join(directory, "package.json"), "utf8").replace(/^\uFEFF/, ""),
      );
      if (isRecord(manifest)) return { directory: realpathSync(directory), manifest };
    } catch {
      // Not a package; try the next place.
    }
  }
  return undefined;
}

/** Node cannot resolve an import as if from another folder. A package that exports only to `require` is imported too. */
function entryOf(root: string, manifest: Manifest): string {
  // Kept out of bundles, where its one-letter names would clash with users' esbuild banners.
  const library: typeof import("resolve.exports") = createRequire(import.meta.url)("resolve.exports");
  for (const conditions of [[], ["require"]]) {
    try {
      const [target] = library.exports(manifest, ".", { conditions }) ?? [];
      if (target) return join(root, target);
    } catch {
      // It exports nothing under these conditions.
    }
  }
  return createRequire(join(root, "package.json")).resolve("./");
}
