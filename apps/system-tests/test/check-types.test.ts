import { fileURLToPath } from "node:url";
import { createEngine } from "@stepgate/engine";
import { startHttpServer } from "@stepgate/test-support";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";

afterEach(() => vi.unstubAllEnvs());

/** Runs a step that succeeds, with one check, on the executors that are installed. */
async function check(entry, config = { security: { allow_shell_checks: true } }) {
  const { url } = await startHttpServer((_, response) => response.end('{"host": "db 1/a"}'));
  const step = { name: "look", executor: "webhook", executor_config: { url, parse_json: true } };
  const engine = await createEngine({
    config: { database: { url: "sqlite::memory:" }, ...config },
    packageDirectories: [fileURLToPath(new URL("..", import.meta.url))],
    pipelines: [{ name: "p", steps: [{ ...step, deterministic_checks: [entry] }] }],
  });
  onTestFinished(() => engine.close());
  const run = await engine.run("p");
  expect(engine.problems).toEqual([]);
  return { status: run.status, detail: run.steps[0].trust_report.checks[0].detail };
}

test.each([
  ["echo {{ steps.look.host }}", "result == steps.look.host", "completed"],
  ["echo 3", "result | int > 3", "escalated"],
  ["exit 1", "exit_code == 1", "escalated"],
])("shell: %s, expecting %s, leaves the run %s", async (run, condition, status) => {
  expect(await check({ type: "shell", run, expect: condition })).toMatchObject({ status });
});

test("shell: a pipeline with one does not load until they are allowed", async () => {
  await expect(check({ type: "shell", run: "true" }, {})).rejects.toThrow("security.allow_shell_checks");
});

test("shell: a timeout fails it", async () => {
  expect(await check({ type: "shell", run: "sleep 100", timeout_seconds: 0.05 })).toEqual({
    status: "escalated",
    detail: expect.stringContaining("Timed out"),
  });
});

test("shell: the config's tokens are not inherited", async () => {
  vi.stubEnv("ADMIN", "admin-secret");
  vi.stubEnv("ONCALL", "oncall-secret");
  vi.stubEnv("OTHER", "other-secret");
  const users = [
    { name: "a", token: "${ONCALL}" },
    { name: "b", token: "${NOT_SET_ANYWHERE}" },
  ];
  const config = { security: { allow_shell_checks: "yes" }, auth: { token: "${ADMIN}", users } };
  const { status, detail } = await check(
    { type: "shell", run: 'echo "$ADMIN$ONCALL$OTHER"', expect: "result | length == 12" },
    config,
  );
  expect([status, detail.split("stdout: ")[1]]).toEqual(["completed", "***"]);
});

test.each([
  [200, "ok", undefined, "completed"],
  [500, "ok", undefined, "escalated"],
  [404, "", "response.status_code == 404", "completed"],
  [200, '{"id": 9007199254740993}', "response.body.id == '9007199254740993' and 'id' in response.text", "completed"],
  [200, "{}", "response.body.state != 'down'", "escalated"],
  [200, "all up", "'up' in response.body", "completed"],
])("webhook: %i %j, expecting %s, leaves the run %s", async (code, body, condition, status) => {
  const { url } = await startHttpServer((_, response) => response.writeHead(code).end(body));
  expect(await check({ type: "webhook", url, expect: condition })).toMatchObject({ status });
});

test("webhook: sends an escaped request, and does not follow a redirect", async () => {
  vi.stubEnv("CHECK_KEY", "check-secret");
  const { url, requests } = await startHttpServer((_, response) =>
    response.writeHead(302, { location: "/next" }).end(),
  );
  const { detail } = await check({
    type: "webhook",
    url: `${url}/{{ steps.look.host }}`,
    headers: { "X-Key": "${CHECK_KEY}" },
    payload: { host: "{{ steps.look.host }}" },
  });
  expect(detail).toBe(`POST ${url} answered 302. Redirects are not followed.`);
  expect(requests).toMatchObject([
    { url: "/db%201%2Fa", headers: { "x-key": "check-secret" }, body: '{"host":"db 1/a"}' },
  ]);
});
