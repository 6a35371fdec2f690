import { readFileSync } from "node:fs";
import { defineConfig } from "tsup";

interface Manifest {
  exports?: Record<string, string | { default: string }>;
  peerDependencies?: Record<string, string>;
  devDependencies?: Record<string, string>;
}

// One config for every package: each `./dist/x.js` in its exports is built from `./src/x.ts`.
const manifest: Manifest = JSON.parse(readFileSync("package.json", "utf8"));
const entry: string[] = Object.values(manifest.exports ?? {}).flatMap((target) =>
  typeof target === "string" ? [] : [target.default.replace("./dist/", "src/").replace(/\.js$/, ".ts")],
);

// A workspace package that is only a dev dependency is built in, code and types, so that users need not install it.
const builtIn: string[] = Object.keys(manifest.devDependencies ?? {}).filter(
  (name) => name.startsWith("@stepgate/") && !manifest.peerDependencies?.[name],
);

// Declarations are built by their own, slower script. `npm run typecheck` does the checking.
const types: boolean = process.env.npm_lifecycle_event === "types";

export default defineConfig({
  entry,
  format: "esm",
  target: "node20",
  removeNodeProtocol: false,
  dts: types && { only: true, resolve: builtIn, compilerOptions: { noCheck: true } },
  clean: ["!**/*.d.ts"],
});
