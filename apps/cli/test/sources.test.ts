import { describe, expect, it } from "vitest";
import { pipeline, probe, project } from "./harness.js";

const FILES = {
  "package.json": JSON.stringify({ dependencies: { "probe-executor": "*", "list-source": "*" } }),
  "node_modules/list-source/package.json": JSON.stringify({
    name: "list-source",
    version: "1.0.0",
    type: "module",
    main: "index.js",
    stepgate: { contract: 1, sources: ["list"] },
  }),
  "node_modules/list-source/index.js": `export const sources = { list: {
    configSchema: { "~standard": { version: 1, vendor: "test", validate: (value) => ({ value }) } },
    create: (config) => ({
      verify: (_, headers) => headers["x-token"] === config.secret,
      read: ({ body, headers }) => ({ events: (body.titles ?? body).map((summary) => ({ summary, labels: { event: headers["x-event"] } })) }),
    }),
  } };`,
  "config.yaml": `sources: {ci: {type: list, secret: "\${CI_SECRET}", team: platform}}`,
  "body.json": '["Build failed"]',
  ...pipeline("p", [probe("a", {}, { prompt_template: "{{ labels.event }}: {{ summary }}" })]),
};

describe("a configured source", () => {
  it("maps the input of run, with its headers and without its secret", async () => {
    const headers = ["--header", "X-Event: push: main", "--header", "x-event:tag"];
    const { stdout } = await project(FILES).run([
      ..."run p --source ci --input body.json --json".split(" "),
      ...headers,
    ]);
    expect(JSON.parse(stdout)).toMatchObject({
      status: "completed",
      team: "platform",
      normalised_context: { source: "ci", summary: "Build failed", labels: { event: "push: main, tag" } },
    });
  });

  it("maps the event of a test, and a run from it can be replayed", async () => {
    const expected = { steps: { a: { prompt: "push: Build failed" } } };
    const event = { source: "ci", headers: { "X-Event": "push" }, event: "body.json" };
    const cases = [{ name: "maps", ...event, steps: { a: { confidence: 1 } }, expect: expected }];
    const { run, json } = project({
      ...FILES,
      "odd.json": '{"titles": ["Odd"], "event": {"id": 1}}',
      "p.test.yaml": JSON.stringify({ pipeline: "p", cases }),
    });
    expect(await json("test p.test.yaml")).toMatchObject({ passed: 1, failed: 0 });
    const { id } = await json("run p --source ci --input odd.json --header X-Event:push");
    expect(await run(`test --from-run ${id}`)).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("event: push"),
    });
  });

  it("is reported by doctor, as an error while it cannot take requests", async () => {
    const { json } = project(FILES);
    const findings = async (env) => (await json("doctor", { env })).filter(({ subject }) => subject === "sources");
    expect(await findings({})).toMatchObject([{ status: "error", message: expect.stringMatching(/"ci".*CI_SECRET/) }]);
    expect(await findings({ CI_SECRET: "a-secret" })).toMatchObject([
      { status: "ok", message: '"ci" (list) checks each request itself.' },
    ]);
  });
});
