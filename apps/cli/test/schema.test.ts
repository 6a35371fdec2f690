import { execFile } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { readYamlFile } from "@stepgate/yaml-file";
import { Ajv } from "ajv";
import { beforeAll, expect, it } from "vitest";
import { BIN, project } from "./harness.js";

const EXAMPLES = fileURLToPath(new URL("../../../examples", import.meta.url));
const compile = (schema) => new Ajv({ strictTypes: false, validateFormats: false }).compile(schema);
const checkers = {};
const errors = (kind, value) => (checkers[kind](value) ? [] : checkers[kind].errors);

async function checkerIn(cwd, kind) {
  const { stdout } = await promisify(execFile)(process.execPath, [BIN, "schema", kind], { cwd });
  return compile(JSON.parse(stdout));
}

// In this folder the third-party executor `ticket` is installed, beside the built-in ones.
beforeAll(() =>
  Promise.all(
    ["pipeline", "step", "config"].map(async (kind) => {
      checkers[kind] = await checkerIn(join(EXAMPLES, "change-ticket"), kind);
    }),
  ),
);

it("accepts the pipelines and configs of every example, and of init", async () => {
  const templates = fileURLToPath(new URL("../templates/project", import.meta.url));
  const folders = readdirSync(EXAMPLES).filter((name) => !/\.|node_modules/.test(name));
  const files = [templates, ...folders.map((name) => join(EXAMPLES, name))]
    .flatMap((folder) =>
      readdirSync(folder, { recursive: true, encoding: "utf8" }).map((path) => [folder, join(folder, path)]),
    )
    .filter(([, file]) => /\/(config[^/]*|pipelines\/[^/.]*)\.yaml(\.tpl)?$/.test(file));
  expect(files.length).toBeGreaterThan(15);
  for (const [folder, file] of files) {
    const kind = basename(file).startsWith("config") ? "config" : "pipeline";
    // An example that is a package brings its own executor.
    const check = existsSync(join(folder, "package.json")) ? await checkerIn(folder, kind) : checkers[kind];
    expect(check((await readYamlFile(file)).value) ? [] : check.errors, file).toEqual([]);
  }
});

const ticket = { name: "a", executor: "ticket", executor_config: { title: "t" } };
const steps = (...list) => ({ name: "p", steps: list });
const withConfig = (executor_config) => ({ ...ticket, executor_config });
const withCheck = (check) => steps({ ...ticket, deterministic_checks: [check] });
const notifying = (notification) => ({ ...steps(ticket), notifications: { notify: [notification] } });

it.each([
  ["a bare use", "pipeline", steps({ use: "x" })],
  ["a part of a config beside use", "pipeline", steps({ ...withConfig({ expires_seconds: 1 }), use: "x" })],
  ["x- keys", "pipeline", { "x-a": 1, ...steps({ ...withConfig({ title: "t", "x-b": 1 }), "x-c": 1 }) }],
  ["groups", "pipeline", steps({ parallel: { name: "g", steps: [ticket] } }, { fan_out: { use: "x", over: "a" } })],
  ["a check", "pipeline", withCheck({ type: "shell", name: "c", run: "true" })],
  ["a channel", "pipeline", notifying({ channel: "log", config: { level: "info" } })],
  [
    "inputs, a poll, guards and finally",
    "pipeline",
    {
      ...steps({ ...ticket, poll: { until: "x", for_seconds: 5 }, guards: ["g"] }),
      trigger: { on_resolved: "cancel", cancel_before: "a" },
      inputs: { n: { type: "integer", minimum: 1, default: "{{ labels.n }}" } },
      may_start: ["ana"],
      finally: [{ parallel: { name: "g", steps: [{ ...ticket, guards: ["g"] }] } }],
    },
  ],
  ["a guard", "config", { guards: { g: { rate_limit: { max: 3, window_seconds: 60 } } } }],
  ["a part of a step", "step", withConfig({})],
  ["variables", "config", { server: { port: "${PORT}" }, logging: { level: "${LEVEL:-info}" } }],
  ["a third party's section", "config", { executors: { ticket: { folder: "t" } } }],
])("accepts %s", (_what, kind, value) => expect(errors(kind, value)).toEqual([]));

it.each([
  ["a misspelt key", "pipeline", steps({ ...ticket, confidence_treshold: 1 }), "confidence_treshold"],
  ["a bad step in finally", "pipeline", { ...steps(ticket), finally: [{ name: "b" }] }, "/finally/0"],
  ["a poll with no end", "step", { ...ticket, poll: { until: "x" } }, "for_seconds"],
  ["an input of no known type", "pipeline", { ...steps(ticket), inputs: { n: { type: "int" } } }, "/inputs/n/type"],
  ["an unknown executor", "pipeline", steps({ name: "a", executor: "tikcet" }), "/steps/0/executor"],
  ["a step with no executor", "pipeline", steps({ name: "a" }), "required property 'executor'"],
  ["a missing config key", "pipeline", steps(withConfig({})), "required property 'title'"],
  ["a wrong config value", "pipeline", steps(withConfig({ title: "t", expires_seconds: "x" })), "/expires_seconds"],
  ["a wrong key in a branch", "pipeline", steps({ parallel: { name: "g", steps: [{ ...ticket, wen: 1 }] } }), "wen"],
  [
    "a verifier's wrong key",
    "pipeline",
    steps({ ...ticket, verifier: { executor: "ticket", executor_config: { titel: 1 } } }),
    "titel",
  ],
  ["an unknown check", "pipeline", withCheck({ type: "shel" }), "/deterministic_checks/0/type"],
  ["a check's wrong key", "pipeline", withCheck({ type: "shell", run: "true", expcet: "x" }), "expcet"],
  ["a channel's wrong key", "pipeline", notifying({ channel: "log", config: { levl: "info" } }), "levl"],
  ["a library step's wrong key", "step", withConfig({ titel: "t" }), "titel"],
  ["a port that is a word", "config", { server: { port: "high" } }, "/server/port"],
  ["a section's wrong key", "config", { executors: { ticket: { foldr: "t" } } }, "foldr"],
])("refuses %s", (_what, kind, value, named) => expect(JSON.stringify(errors(kind, value))).toContain(named));

it("follows an executor's own references, and keeps the name of one that cannot load", async () => {
  const core = JSON.stringify(new URL("../../../packages/core/dist/index.js", import.meta.url).href);
  const { json } = project({
    "package.json": JSON.stringify({ type: "module", stepgate: { contract: 1, executors: ["tree", "broken"] } }),
    "index.js": `import { BaseExecutor } from ${core};
      export default { tree: class extends BaseExecutor {
        name = "tree";
        configJsonSchema = { type: "object", properties: { child: { $ref: "#" } } };
      } };`,
  });
  const check = compile(await json("schema"));
  const accepts = (executor, executor_config) => check(steps({ name: "a", executor, executor_config }));
  expect(accepts("tree", { child: { child: {} } })).toBe(true);
  expect(accepts("tree", { child: { chlid: {} } })).toBe(false);
  expect(accepts("broken", { any: 1 })).toBe(true);
});
