import { existsSync, readdirSync, readFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";

const ROOT = fileURLToPath(new URL("../../..", import.meta.url));

function readCode(folder) {
  const files = readdirSync(folder, { recursive: true }).filter((file) => /\.[jt]s$/.test(file));
  return files.map((file) => readFileSync(join(folder, file), "utf8")).join("\n");
}

function packagesIn(code) {
  const specifiers = code.matchAll(
    /^(?:import|export|\}) .*?from ["']([^."'][^"']*)["'];$|\bimport\("([^."][^"]*)"\)/gm,
  );
  const names = [...specifiers].map((match) => match[1] ?? match[2]).filter((name) => !isBuiltin(name));
  return [...new Set(names.map((name) => /^(@[^/]+\/)?[^/]+/.exec(name)[0]))];
}

const all = ["packages", "apps"]
  .flatMap((group) => readdirSync(join(ROOT, group)).map((name) => join(ROOT, group, name)))
  .filter((folder) => existsSync(join(folder, "src")))
  .map((folder) => {
    const manifest = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
    const source = readCode(join(folder, "src"));
    const needs = Object.keys({
      ...manifest.dependencies,
      ...manifest.peerDependencies,
      ...manifest.optionalDependencies,
    });
    return { name: manifest.name, folder, manifest, source, imports: packagesIn(source), needs };
  });

const packages = all.filter(({ manifest }) => !manifest.private);
const byName = new Map(all.map((entry) => [entry.name, entry]));
const executors = packages.filter(({ manifest }) => manifest.stepgate?.executors);
// Imports count too, because a workspace package that is imported but is only a dev dependency is built in.
const uses = (name) => [byName.get(name) ?? []].flat().flatMap(({ needs, imports }) => [...needs, ...imports]);
const reach = (name) =>
  [...new Set(uses(name))].filter((next) => next !== name).flatMap((next) => [next, ...reach(next)]);
const LAYERS = ["stepgate", "@stepgate/server", "@stepgate/engine"];

test.each(packages)(
  "$name declares all that its built files import, and nothing private",
  ({ name, folder, needs }) => {
    const imports = packagesIn(readCode(join(folder, "dist")));
    expect(imports.filter((other) => !needs.includes(other) && other !== name)).toEqual([]);
    expect(needs.filter((other) => byName.get(other)?.manifest.private)).toEqual([]);
  },
);

test.each(executors)(
  "$name reaches neither the engine nor another executor, and takes core as a peer",
  ({ name, manifest }) => {
    const forbidden = [...LAYERS, ...executors.map((other) => other.name)];
    expect(reach(name).filter((other) => forbidden.includes(other))).toEqual([]);
    expect([
      manifest.stepgate.contract,
      manifest.peerDependencies["@stepgate/core"],
      manifest.dependencies?.["@stepgate/core"],
    ]).toEqual([1, expect.any(String), undefined]);
  },
);

test("imports point one way: the command, the server, the engine, core, the templates", () => {
  for (const [index, name] of LAYERS.entries())
    expect(reach(name).filter((other) => LAYERS.slice(0, index).includes(other))).toEqual([]);
  const own = (name) => [...new Set(reach(name).filter((other) => byName.has(other)))].sort();
  expect([own("@stepgate/core"), own("@stepgate/template")]).toEqual([
    ["@stepgate/durable-calls", "@stepgate/json-fields", "@stepgate/template"],
    ["@stepgate/json-fields"],
  ]);
});

test("the engine and the server reach no executor, and the command imports none", () => {
  const plugIns = packages.filter(({ manifest }) => manifest.stepgate?.executors || manifest.stepgate?.sources);
  const isPlugIn = (name) => plugIns.some((plugIn) => plugIn.name === name);
  expect(plugIns.length).toBeGreaterThan(8);
  expect([...reach("@stepgate/server"), ...reach("@stepgate/engine")].filter(isPlugIn)).toEqual([]);
  expect(byName.get("stepgate").imports.filter(isPlugIn)).toEqual([]);
});
