import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { defineConfig, type Options } from "tsup";
import shared from "../../tsup.config.js";

// nunjucks's parser is built into dist. Left as a dependency, its `require("events")` would break every ES module
// bundle that includes this package, and users would install its command line and its compiler for nothing.
const licence: string = readFileSync(createRequire(`${process.cwd()}/`).resolve("nunjucks/LICENSE"), "utf8");

export default defineConfig({
  ...(shared as Options),
  noExternal: ["nunjucks"],
  banner: { js: `/*! Includes the parser of nunjucks, under this licence:\n\n${licence}\n*/` },
  esbuildPlugins: [
    {
      // The parser never uses the one class that extends EventEmitter; it only has to load.
      name: "nunjucks-without-events",
      setup(build): void {
        build.onResolve({ filter: /^events$/ }, ({ path }) => ({ path, namespace: "unused" }));
        build.onLoad({ filter: /^/, namespace: "unused" }, () => ({ contents: "module.exports = function () {};" }));
      },
    },
  ],
});
