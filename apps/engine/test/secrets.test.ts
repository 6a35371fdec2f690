import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { answer, asks, fails, gives, pipeline, runOnce, setUp } from "./support.js";

const TOKEN = 'tok/en "1234"+5678';
const env = { TOKEN, REGION: "eu-central-1", ADMIN: "admin-token-1", ALIAS: "admin-token-1" };

test("a secret reaches the executor, and no record, log, trace, later step or file", async () => {
  let received;
  const a = (context, summary) => {
    received = summary;
    context.logger.info(`Calling ${encodeURIComponent(TOKEN)}`);
    context.trace({ type: "text", content: JSON.stringify({ TOKEN }) });
    return { fields: { [TOKEN]: [TOKEN] }, raw_response: TOKEN, artifacts: { dump: TOKEN } };
  };
  const c = () => Promise.reject(new Error(`Refused ${TOKEN}`));
  const { run, engine, logs, directory } = await runOnce(
    [gives("a", { secret: "Bearer ${TOKEN}" }), { name: "b", prompt_template: "{{ steps.a.summary }}" }, "c"],
    { env, handlers: { a, c }, event: { summary: TOKEN } },
  );
  expect([received, run.steps[1].prompt, run.steps[2].error]).toEqual([`Bearer ${TOKEN}`, "Bearer ***", "Refused ***"]);
  expect(JSON.stringify([run, logs, await engine.getRunLog(run.id)])).not.toContain("1234");
  await engine.close();
  for (const file of readdirSync(directory))
    expect(readFileSync(join(directory, file), "latin1")).not.toMatch(/1234.{1,8}5678/);
});

test("variables expand in the author's text, and not in data or a prompt", async () => {
  const { run } = await runOnce(
    [gives("a", { secret: " {{ summary }} ${REGION} ${UNSET:-none}" }, { prompt_template: "${TOKEN}" })],
    {
      env,
      event: { summary: "${TOKEN}" },
      config: { security: { public_env: ["REGION"] } },
    },
  );
  expect(run.steps[0].parsed_output.summary).toBe("${TOKEN} ${TOKEN} eu-central-1 none");
});

test("an unset variable fails only the step that needs it, by name", async () => {
  const { run } = await runOnce(["a", gives("b", { secret: "${MISSING}" })], {
    env,
    config: { auth: { token: "${ALSO_MISSING}" } },
  });
  expect(run.steps.map(({ error }) => error)).toEqual([null, expect.stringContaining("MISSING")]);
});

test.each([
  ["ADMIN", { auth: { users: [{ name: "admin", token: "${ADMIN}" }] } }, "auth tokens"],
  ["ALIAS", { auth: { token: "${ADMIN}" } }, "auth tokens"],
  ["TOKEN", { security: { allowed_env: ["REGION"] } }, "security.allowed_env"],
])("${%s} is refused at load, and at run time where the loader could not see it", async (name, config, message) => {
  const hidden = (context) => ({ summary: context.render(`\${${name}}`, { env: true }) });
  const { engine } = await setUp(
    [pipeline([gives("a", { secret: `\${${name}}` })]), pipeline(["hidden"], { name: "other" })],
    { env, config, handlers: { hidden } },
  );
  await expect(engine.run("main")).rejects.toThrow(message);
  expect((await engine.run("other")).reason).toContain(message);
});

test.each([
  ["labels.region == 'eu-central-1'", "completed"],
  ["not steps.a.summary.startswith('eu-central-1')", "skipped"],
  ["region == 'eu-central-1' and labels.tier == 'gold'", "completed"],
])("masking cannot turn the condition %s round", async (when, status) => {
  const { run, step } = await runOnce([gives("a", { secret: "${REGION}" }), { name: "approve", when }], {
    env,
    rest: { vars: { region: env.REGION } },
    event: { labels: { region: env.REGION, tier: "gold" } },
  });
  expect([step("approve").status, run.status]).toEqual([status, "completed"]);
});

test("a refusal of an answer is masked too", async () => {
  const { engine, asking } = await setUp(pipeline([gives("a", { secret: "${TOKEN}" }), asks("b")]), { env });
  asking.answerWait = fails(`Cannot use ${TOKEN}`);
  const { id } = await engine.start("main");
  const { message } = await answer(engine, "b", "yes");
  expect([message, (await engine.getRunLog(id)).at(-1).data.message]).toEqual(["Cannot use ***", "Cannot use ***"]);
});
