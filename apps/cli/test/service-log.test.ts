import { describe, expect, test } from "vitest";
import { asJson } from "../src/output/logger.js";
import { pipeline, project } from "./harness.js";

const TIME = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z/;
const FORGERY = 'a\n2030-01-01T00:00:00.000Z error: forged\r\x1b[2K\u2028\u0085"}\n{"level":"error"}';
const ENV = { ADMIN_TOKEN: "admin-token-1", PASSWORD: "very-secret-1" };

/** An executor that writes in every way it can, and then throws where nobody catches it. */
const NOISY = {
  ...pipeline("p", [{ name: "a", executor: "broken" }]),
  "pipelines/typo.yaml": "name: typo\nsteps: [{name: a, executor: humn}]",
  "node_modules/broken-executor/package.json": JSON.stringify({
    type: "module",
    stepgate: { contract: 1, executors: ["broken"] },
  }),
  "node_modules/broken-executor/index.js": `
    import { BaseExecutor } from "${new URL("../../../packages/core/dist/index.js", import.meta.url)}";
    console.log("Imported,\\nin two lines");
    export default class extends BaseExecutor {
      name = "broken";
      configSchema = { "~standard": { version: 1, vendor: "test", validate: (value) => ({ value }) } };
      async execute(_step, { logger }) {
        const secret = process.env.PASSWORD;
        logger.info(${JSON.stringify(FORGERY)}, { level: "error", time: 0, message: "mine", nested: { secret } });
        process.emitWarning("Old " + secret);
        if (process.env.FORMAT) console.error("Stray " + secret);
        await new Promise(() => setImmediate(() => { throw new Error("Fatal\\n" + secret); }));
      }
    }`,
  "config.yaml": `logging: {format: "\${FORMAT:-text}"}
observability: {otel: {service_name: "\${PASSWORD}"}}
auth: {users: [{name: ana, role: admin, token: "\${ADMIN_TOKEN}"}]}`,
};

async function serveUntilItCrashes(env = {}) {
  const { seen, shows, done } = project(NOISY).start("serve --port 0", { env: { ...ENV, ...env } });
  await shows("listening on");
  const [url] = /http:[\d/.:]+/.exec(seen.stdout);
  const headers = { authorization: `Bearer ${ENV.ADMIN_TOKEN}` };
  // It may end before it has answered.
  await fetch(`${url}/pipelines/p/run`, { method: "POST", headers }).catch(() => {});
  return { url, ...(await done) };
}

function entriesOf(text) {
  const entries = text.split(/(?<=\n)/).map((line) => JSON.parse(line));
  for (const { time } of entries) expect(time).toMatch(TIME);
  return entries.map(({ time, ...rest }) => rest);
}

test("as text, each entry starts with its time, and the line that programs wait for does not", async () => {
  const { url, code, stdout, stderr } = await serveUntilItCrashes();
  expect([code, stdout]).toEqual([1, `Imported,\nin two lines\nStepgate is listening on ${url}\n`]);
  const entries = stderr.trimEnd().split(/\n(?! {2})/);
  for (const entry of entries) expect(entry).toMatch(TIME);
  expect(entries.map((entry) => entry.slice(25))).toEqual([
    expect.stringMatching(/^error: pipelines\/typo.yaml:2:/),
    "info: Pipelines loaded: 1.",
    expect.stringMatching(/^info: a .*nested=\{"secret":"\*\*\*"\}.*\n {2}2030.*forged\\u000d\\u001b/),
    "warn: Warning: Old ***",
    "error: Fatal\n  ***",
  ]);
});

describe("as JSON", () => {
  test("every line of serve is one entry, with secrets masked", async () => {
    const { url, code, stdout, stderr } = await serveUntilItCrashes({ FORMAT: "JSON" });
    expect(entriesOf(stdout)).toEqual([
      { level: "info", message: "Imported,\nin two lines" },
      { level: "info", message: `Stepgate is listening on ${url}`, url, port: Number(new URL(url).port) },
    ]);
    expect(entriesOf(stderr)).toMatchObject([
      { level: "error", message: expect.stringMatching(/^pipelines\/typo.yaml:2:/) },
      { level: "info", message: "Pipelines loaded: 1." },
      { level: "info", message: FORGERY, _level: "error", _time: 0, _message: "mine", nested: { secret: "***" } },
      { level: "warn", message: "Stray ***" },
      { level: "warn", message: "Warning: Old ***" },
      { level: "error", message: "Fatal\n***" },
    ]);
    expect([code, stderr.replaceAll("\n", "")]).toEqual([1, expect.not.stringMatching(/[\p{Cc}\u2028]/u)]);
  });

  test("so is every line of a worker, from its start to its stop", async () => {
    const { child, shows, done } = project({ "config.yaml": "logging: {format: json}" }).start("worker --json");
    await shows("taking runs");
    child.kill("SIGTERM");
    const { code, stdout, stderr } = await done;
    expect(entriesOf(stdout)).toEqual([{ level: "info", message: "Stepgate is taking runs.", status: "ready" }]);
    expect([code, entriesOf(stderr).at(-1).message]).toEqual([0, expect.stringMatching(/^Stopping/)]);
  });

  test("so are the errors in the rest of the config", async () => {
    const { run } = project({ "config.yaml": "logging: {format: json, level: loud}\nserver: {port: high}" });
    const { code, stderr } = await run("serve");
    const message = expect.stringMatching(/^config.yaml:\d:\d+: (?!error).*\nconfig.yaml:\d:/);
    expect([code, entriesOf(stderr)]).toEqual([2, [{ level: "error", message }]]);
  });

  test("no field takes another's place", () => {
    const fields = JSON.parse('{"_time": 1, "time": 2, "__proto__": 3, "toJSON": 4}');
    expect(asJson({ level: "info", message: "m", fields }, new Date(0))).toBe(
      '{"time":"1970-01-01T00:00:00.000Z","level":"info","message":"m","_time":1,"__time":2,"__proto__":3,"toJSON":4}',
    );
  });
});
