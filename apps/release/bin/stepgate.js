#!/usr/bin/env node
// The repository's own `stepgate`: from an install by git URL, or else from a built clone.
import { existsSync } from "node:fs";

const command = ["../../../dist/node_modules/stepgate/", "../../cli/"]
  .map((folder) => new URL(folder, import.meta.url))
  .find((folder) => existsSync(new URL("dist/main.js", folder)));
if (!command) {
  console.error('Stepgate is not built. In a clone, run "npm run setup". From a git URL, install it with npm.');
  process.exit(1);
}
await import(new URL("bin/stepgate.js", command).href);
