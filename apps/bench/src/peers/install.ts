import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { installFolder, runIn } from "./install-folder.js";

/** From `dist`, where the built code is. */
const MANIFEST = new URL("../peers/package.json", import.meta.url);

/** Installs the pinned peers outside the repository, once for each set of pins and each Node. Gives their folder. */
export async function installPeers(): Promise<string> {
  const manifest = readFileSync(MANIFEST, "utf8");
  const key = createHash("sha256").update(manifest).digest("hex").slice(0, 12);
  const folder = installFolder(`peers-${key}`);
  // Written last, so it also says that the install finished. A name resolves from the file that imports it.
  const loader = join(folder, "load.js");
  if (existsSync(loader)) return folder;

  console.log(`Installing the peers in ${folder}. Compiling better-sqlite3 can take several minutes.`);
  writeFileSync(join(folder, "package.json"), manifest);
  await runIn(folder, "npm", "install", "--prefix", folder, "--engine-strict", "--no-audit", "--no-fund");
  writeFileSync(loader, "export default (name) => import(name);\n");
  return folder;
}
