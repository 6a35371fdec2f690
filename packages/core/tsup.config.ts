import { defineConfig, type Options } from "tsup";
import shared from "../../tsup.config.js";

export default defineConfig({
  ...(shared as Options),
  plugins: [
    {
      // A bundler follows only a plain `require("re2js")`, and esbuild would rewrite one that was in the source.
      name: "require-in-bundle",
      renderChunk: (code) => ({ code: code.replaceAll("requireInBundle(", "require(") }),
    },
  ],
});
