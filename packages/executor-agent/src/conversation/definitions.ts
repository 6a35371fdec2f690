import { createHash } from "node:crypto";
import { hostname } from "node:os";
import type { EnvironmentCatalog } from "@stepgate/environments";
import { entryOf } from "../settings.js";

/** What each environment's id stood for. The settings are hashed, because this is stored. */
export type Definitions = Readonly<Record<string, { readonly settings: string; readonly directory: string }>>;

export function definitionsOf(catalog: EnvironmentCatalog, ids: readonly string[]): Definitions {
  const listed = catalog.list().filter(({ id }) => ids.includes(id));
  return Object.fromEntries(
    listed.map(({ id, kind, settings, workspaceDirectory }) => {
      // Several machines may share a folder of conversations.
      const hash = createHash("sha256").update(JSON.stringify([kind, settings, kind === "local" && hostname()]));
      // The built-in local starts wherever Stepgate did, and a conversation brings its own directory.
      return [id, { settings: hash.digest("hex").slice(0, 12), directory: id === "local" ? "" : workspaceDirectory }];
    }),
  );
}

/** The ids in both that differ in any of these ways. */
export function redefined(
  before: Definitions,
  now: Definitions,
  keys: readonly (keyof Definitions[string])[] = ["settings", "directory"],
): string[] {
  return Object.entries(now).flatMap(([id, current]) => {
    const earlier = entryOf(before, id);
    return earlier && keys.some((key) => earlier[key] !== current[key]) ? id : [];
  });
}

/** For the person and the model alike. */
export function describeRedefined(ids: readonly string[]): string {
  return ids
    .map((id) => `The definition of the environment ${id} has changed, so it may now be another machine or directory.`)
    .join(" ");
}
