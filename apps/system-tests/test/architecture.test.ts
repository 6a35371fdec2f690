import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";

const ROOT = fileURLToPath(new URL("../../..", import.meta.url));

const packages = ["packages", "apps"]
  .flatMap((group) => readdirSync(join(ROOT, group)).map((name) => join(ROOT, group, name)))
  .filter((folder) => existsSync(join(folder, "src")))
  .map((folder) => {
    const manifest = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
    const files = readdirSync(join(folder, "src"), { recursive: true }).filter((file) => file.endsWith(".ts"));
    const source = files.map((file) => readFileSync(join(folder, "src", file), "utf8")).join("\n");
    const specifiers = [
      ...source.matchAll(/^(?:import|export|\}) .*?from "([^."][^"]*)";$|\bimport\("([^."][^"]*)"\)/gm),
    ].map((match) => match[1] ?? match[2]);
    const imports = [
      ...new Set(
        specifiers.filter((name) => !name.startsWith("node:")).map((name) => /^(@[^/]+\/)?[^/]+/.exec(name)[0]),
      ),
    ];
    const needs = Object.keys({
      ...manifest.dependencies,
      ...manifest.peerDependencies,
      ...manifest.optionalDependencies,
    });
    return { name: manifest.name, manifest, source, imports, needs };
  })
  .filter(({ manifest }) => !manifest.private);

const byName = new Map(packages.map((entry) => [entry.name, entry]));
const executors = packages.filter(({ manifest }) => manifest.stepgate?.executors);
const reach = (name) => (byName.get(name)?.needs ?? []).flatMap((next) => [next, ...reach(next)]);
const LAYERS = ["stepgate", "@stepgate/server", "@stepgate/engine"];

test.each(packages)("$name declares all that it imports", ({ imports, needs, manifest }) => {
  const typesOnly = Object.keys(manifest.devDependencies ?? {});
  expect(
    imports.filter((name) => !needs.includes(name) && !typesOnly.includes(name) && name !== manifest.name),
  ).toEqual([]);
});

test.each(executors)(
  "$name reaches neither the engine nor another executor, and takes core as a peer",
  ({ name, manifest, imports }) => {
    const forbidden = [...LAYERS, ...executors.map((other) => other.name)];
    expect([...reach(name), ...imports].filter((other) => forbidden.includes(other))).toEqual([]);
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
  const own = (name) => [...new Set(reach(name).filter((other) => byName.has(other)))];
  expect([own("@stepgate/core"), own("@stepgate/template")]).toEqual([["@stepgate/template"], []]);
});

test("the engine reaches no executor, and names none", () => {
  const names = executors.flatMap(({ manifest }) => manifest.stepgate.executors);
  expect(names).toEqual(
    expect.arrayContaining(["gateway", "openclaw", "human", "webhook", "shell", "pipeline", "notify"]),
  );
  expect(reach("@stepgate/engine").filter((name) => executors.some((executor) => executor.name === name))).toEqual([]);
  // The others are also words of the pipeline format: an event's field, a notification key, a channel, a judge's key.
  const unambiguous = names.filter((name) => !["pipeline", "notify", "webhook", "agent"].includes(name));
  const { source } = byName.get("@stepgate/engine");
  expect(source).not.toMatch(
    new RegExp(`"(${unambiguous.join("|")})"|executor(\\.name)? [!=]== "(${names.join("|")})"`),
  );
});
