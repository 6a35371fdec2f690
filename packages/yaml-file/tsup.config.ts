import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { defineConfig, type Options } from "tsup";
import shared from "../../tsup.config.js";

// yaml is built into dist, because loading its 70 CommonJS files takes a tenth of the engine's start.
const root: string = dirname(createRequire(`${process.cwd()}/`).resolve("yaml/package.json"));
const licence: string = readFileSync(join(root, "LICENSE"), "utf8");

export default defineConfig({
  ...(shared as Options),
  noExternal: ["yaml"],
  banner: { js: `/*! Includes yaml, under this licence:\n\n${licence}\n*/` },
  esbuildOptions(options): void {
    // The same code as ES modules, with no `require` that would break a bundle.
    options.alias = { yaml: join(root, "browser/index.js") };
  },
});
