import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";

const SOURCE = fileURLToPath(new URL("../src", import.meta.url));
/** Each may import only those before it. The last is the files at the top, which put an engine together. */
const LAYERS = [
  "merge.ts",
  "did-you-mean.ts",
  "shared-parts.ts",
  "definition/",
  "masking/",
  "config/",
  "api/",
  "executors/",
  "intake/",
  "loading/",
  "journal/",
  "interpreter/session/",
  "interpreter/notifications/",
  "interpreter/call/",
  "interpreter/trust/",
  "interpreter/step/",
  "interpreter/run/",
  "worker/",
  "files/",
  "operations/",
  "",
];

const files = readdirSync(SOURCE, { recursive: true }).filter((file) => file.endsWith(".ts"));
const IMPORT = /(?:^(?:import|export)( type)?[^;"]* from |import\()"(\.[^"]*)\.js"/gm;
const imports = files.flatMap((from) =>
  [...readFileSync(join(SOURCE, from), "utf8").matchAll(IMPORT)].map(([, type, path]) => ({
    from,
    to: `${join(dirname(from), path)}.ts`,
    isType: type !== undefined,
  })),
);
const layerOf = (file) => LAYERS.findIndex((layer) => file.startsWith(layer));

test("every folder has its place in the order", () => {
  expect(files.filter((file) => file.includes("/") && LAYERS[layerOf(file)] === "")).toEqual([]);
  expect(LAYERS.filter((_, layer) => !files.some((file) => layerOf(file) === layer))).toEqual([]);
});

test("the folders import one way, types included", () => {
  expect(imports.length).toBeGreaterThan(files.length);
  expect(imports.filter(({ from, to }) => layerOf(to) > layerOf(from))).toEqual([]);
});

test("no file is in a cycle of value imports", () => {
  let left = imports.filter(({ isType }) => !isType);
  expect(left.length).toBeGreaterThan(files.length);
  // An import of a file that imports nothing more is in no cycle. What cannot be peeled off in that way leads to one.
  for (let before = 0; before !== left.length; ) {
    before = left.length;
    const importers = new Set(left.map(({ from }) => from));
    left = left.filter(({ to }) => importers.has(to));
  }
  expect(left).toEqual([]);
});
