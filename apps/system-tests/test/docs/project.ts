import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { tempDirectory } from "@stepgate/test-support";
import ts from "typescript";
import { ROOT } from "./pages.js";

const HERE = join(ROOT, "apps/system-tests");
export const BIN = join(ROOT, "apps/cli/bin/stepgate.js");

/** Each TypeScript file, compiled beside itself and into `dist`. */
const compiled = (files) =>
  Object.entries(files)
    .filter(([name]) => name.endsWith(".ts"))
    .flatMap(([name, text]) => {
      const code = ts.transpile(text, { target: ts.ScriptTarget.ESNext, verbatimModuleSyntax: true });
      return ["", "dist/"].map((folder) => [folder + name.replace(/ts$/, "js"), code]);
    });

/** A scratch project in which every Stepgate package is installed. With a `package.json`, it is a package itself. */
export function project(files) {
  const { devDependencies } = JSON.parse(readFileSync(join(HERE, "package.json"), "utf8"));
  const manifest = { type: "module", ...JSON.parse(files["package.json"] ?? "{}"), dependencies: devDependencies };
  const directory = tempDirectory({
    "config.yaml": "{}",
    ...files,
    ...Object.fromEntries(compiled(files)),
    "package.json": JSON.stringify(manifest),
  });
  symlinkSync(join(HERE, "node_modules"), join(directory, "node_modules"));
  return directory;
}

/** A value for each `${NAME}` in the texts. */
export const variablesIn = (...texts) =>
  Object.fromEntries(
    [...texts.join("\n").matchAll(/\$\{([A-Z_]+)/g)].map(([, name]) => [
      name,
      name.endsWith("_URL") ? "http://127.0.0.1:9100/" : `value-of-${name}`,
    ]),
  );
