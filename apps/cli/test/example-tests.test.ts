import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, it } from "vitest";
import { BIN, launch } from "./harness.js";

const EXAMPLES = fileURLToPath(new URL("../../../examples", import.meta.url));

function pipelinesIn(folder) {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return /^(\.|node_modules$)/.test(entry.name) ? [] : pipelinesIn(path);
    return /(?<!\.test)\.ya?ml$/.test(entry.name) && /^steps:/m.test(readFileSync(path, "utf8")) ? [path] : [];
  });
}

it("every example pipeline has a test file beside it, and all of them pass", async () => {
  const { code, stdout } = await launch(process.execPath, [BIN, "test", "--json"], { cwd: EXAMPLES }).done;
  const { files } = JSON.parse(stdout);
  const wanted = pipelinesIn(EXAMPLES).map((file) => file.replace(/\.ya?ml$/, ".test.yaml"));
  expect(files.map(({ file }) => file).sort()).toEqual(wanted.sort());
  expect(files.flatMap(({ problems, cases }) => [...problems, ...cases.flatMap(({ failures }) => failures)])).toEqual(
    [],
  );
  expect(code).toBe(0);
});
