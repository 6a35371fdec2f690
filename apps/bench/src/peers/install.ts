import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { existsSync, lstatSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** From `dist`, where the built code is. */
const MANIFEST = new URL("../peers/package.json", import.meta.url);

/** Installs the pinned peers outside the repository, once for each set of pins and each Node. Gives their folder. */
export async function installPeers(): Promise<string> {
  const manifest = readFileSync(MANIFEST, "utf8");
  const key = createHash("sha256").update(manifest).digest("hex").slice(0, 12);
  const folder = join(tmpdir(), `stepgate-peers-${key}-abi${process.versions.modules}`);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  // Anyone can guess the name, and the code in it is about to run.
  if (process.getuid && lstatSync(folder).uid !== process.getuid())
    throw new Error(`${folder} belongs to another user. Set TMPDIR to a folder of your own.`);
  // Written last, so it also says that the install finished. A name resolves from the file that imports it.
  const loader = join(folder, "load.js");
  if (existsSync(loader)) return folder;

  console.log(`Installing the peers in ${folder}. Compiling better-sqlite3 can take several minutes.`);
  writeFileSync(join(folder, "package.json"), manifest);
  const npm = spawn("npm", ["install", "--prefix", folder, "--engine-strict", "--no-audit", "--no-fund"], {
    cwd: folder,
    stdio: ["ignore", "inherit", "inherit"],
  });
  const [code] = await once(npm, "exit");
  if (code !== 0) throw new Error(`npm could not install the peers in ${folder}. Its reason is above.`);
  writeFileSync(loader, "export default (name) => import(name);\n");
  return folder;
}
