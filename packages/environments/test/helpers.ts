import { join } from "node:path";
import { tempDirectory } from "@stepgate/test-support";
import { onTestFinished } from "vitest";
import { EnvironmentCatalog, Workspace } from "../src/index.js";

/** A catalog over a fresh folder with environments/, hooks/ and work/ in it. */
export function makeCatalog(files = {}, options = {}) {
  const directory = tempDirectory({ "work/.keep": "", ...files });
  const catalog = new EnvironmentCatalog({
    environmentsDirectory: join(directory, "environments"),
    hooksDirectory: join(directory, "hooks"),
    workspaceDirectory: join(directory, "work"),
    ...options,
  });
  onTestFinished(() => catalog.close());
  return { catalog, directory, work: join(directory, "work") };
}

export async function makeWorkspace(files = {}, options = {}) {
  const made = makeCatalog(files);
  const workspace = await Workspace.open(made.catalog, options);
  onTestFinished(() => workspace.close());
  return { ...made, workspace };
}

export const localFile = (id, directory) =>
  `id: ${id}\nkind: local\ndescription: About ${id}\nworkspace_directory: ${directory}\n`;

export const patch = (...lines) => ({ patch: ["*** Begin Patch", ...lines, "*** End Patch"].join("\n") });
