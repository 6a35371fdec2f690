// Copies the built packages into one node_modules folder, which an install from a git URL ships.
import { cpSync } from "node:fs";
import { join } from "node:path";
import { publishedPackages, ROOT } from "./workspace.js";

const destination: string | undefined = process.argv[2];
if (!destination) throw new Error("Name the folder to copy the packages into.");
for (const { folder, manifest } of publishedPackages()) {
  const target = join(destination, manifest.name);
  for (const file of [...manifest.files, "package.json", "README.md"])
    cpSync(join(folder, file), join(target, file), { recursive: true });
  cpSync(join(ROOT, "LICENSE"), join(target, "LICENSE"));
}
