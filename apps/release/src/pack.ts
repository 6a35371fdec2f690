import { rmSync } from "node:fs";
import { join, relative } from "node:path";
import { ROOT } from "./workspace.js";
import { lintTarball, writeTarballs } from "./write-tarballs.js";

const destination: string = join(ROOT, ".packs");
rmSync(destination, { recursive: true, force: true });
for (const { filename } of writeTarballs(destination)) {
  console.log(relative(ROOT, filename));
  for (const problem of await lintTarball(filename)) {
    console.error(`  ${problem}`);
    process.exitCode = 1;
  }
}
