// A failure here is a change to the public API. If it is meant, and breaks no user's program, run `npm run api`.
import { join } from "node:path";
import { createEngine } from "@stepgate/engine";
import { createServer } from "@stepgate/server";
import { tempDirectory } from "@stepgate/test-support";
import { expect, onTestFinished, test } from "vitest";
import { createProgram } from "../../../cli/src/program.js";
import { ROOT } from "../../src/workspace.js";

const expectReport = (name, lines) => expect(`${lines.join("\n")}\n`).toMatchFileSnapshot(`../../api/${name}.txt`);

async function openEngine() {
  const config = { database: { url: "sqlite::memory:" }, pipeline_config_dir: tempDirectory() };
  const engine = await createEngine({ config, packageDirectories: [join(ROOT, "apps/cli")] });
  onTestFinished(() => engine.close());
  return engine;
}

function usagesOf(command, parent = "") {
  const name = parent + command.name();
  const places = command.registeredArguments.map((place) =>
    place.required ? `<${place.name()}>` : `[${place.name()}]`,
  );
  const flags = command.options.map((option) => `  ${option.flags}`);
  return [[name, ...places].join(" "), ...flags, ...command.commands.flatMap((inner) => usagesOf(inner, `${name} `))];
}

/** The path of each key that a JSON Schema allows. A part that is used in several places is listed at the first. */
function keysOf(root, name) {
  const seen = new Set();
  function walk(schema, path) {
    if (typeof schema !== "object" || seen.has(schema)) return [];
    seen.add(schema);
    const { $ref, properties = {}, items, additionalProperties, anyOf, oneOf, allOf } = schema;
    const referred = $ref?.split("/").reduce((part, key) => (key === "#" ? root : part[key]), root);
    const [variant] = Object.values(schema.if?.properties ?? {}).flatMap((condition) => condition.const ?? []);
    return [
      ...Object.entries(properties).flatMap(([key, inner]) => [`${path}.${key}`, ...walk(inner, `${path}.${key}`)]),
      ...walk(items, `${path}[]`),
      ...walk(additionalProperties, `${path}.*`),
      ...[referred, anyOf, oneOf, allOf, schema.else].flat().flatMap((inner) => walk(inner, path)),
      ...walk(schema.then, variant ? `${path}(${variant})` : path),
    ];
  }
  return [...new Set(walk(root, name))].sort();
}

test("the commands and their flags are as reported", () => expectReport("command", usagesOf(createProgram())));

test.each(["pipeline", "config"])("the keys of a %s file are as reported", async (kind) => {
  const schema = await (await openEngine()).getJsonSchema(kind);
  await expectReport(`${kind}-keys`, keysOf(schema, kind));
});

test("the routes are as reported", async () => {
  const server = await createServer(await openEngine());
  onTestFinished(() => server.close());
  const { paths } = await (await server.fetch(new Request("http://127.0.0.1/openapi.json"))).json();
  const routes = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, { parameters = [] }]) => {
      const query = parameters.filter((parameter) => parameter.in === "query").map(({ name }) => `?${name}`);
      return [method.toUpperCase(), path, ...query].join(" ");
    }),
  );
  await expectReport("routes", routes);
});
