import { defineConfig } from "tsup";

// The command exports nothing, so the shared config, which builds a package's exports, does not fit.
export default defineConfig({
  entry: ["src/main.ts"],
  format: "esm",
  target: "node20",
  removeNodeProtocol: false,
  clean: true,
});
