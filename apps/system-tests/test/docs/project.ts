import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { tempDirectory } from "@stepgate/test-support";
import { ROOT } from "./pages.js";

const HERE = join(ROOT, "apps/system-tests");
export const BIN = join(ROOT, "apps/cli/bin/stepgate.js");

/** A scratch project in which every Stepgate package is installed. */
export function project(files) {
  const { devDependencies } = JSON.parse(readFileSync(join(HERE, "package.json"), "utf8"));
  const manifest = JSON.stringify({ type: "module", dependencies: devDependencies });
  const directory = tempDirectory({ "package.json": manifest, "config.yaml": "{}", ...files });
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
