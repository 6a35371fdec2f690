import { once } from "node:events";
import { describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { BaseExecutor, runStep, StepgateError } from "../src/index.js";

const DONE = { confidence: 1, summary: "Done" };
const forever = () => new Promise(() => {});

class Probe extends BaseExecutor {
  name = "probe";
  configSchema = z.object({ count: z.number().default(3) });
}

const probe = (execute, parts = {}) => Object.assign(new Probe(), { execute: vi.fn(execute), ...parts });
const failureOf = (...call) =>
  runStep(...call).then(
    () => expect.unreachable("The step succeeded"),
    (error) => error,
  );

describe("a step with no engine", () => {
  test("gets its defaults, and its output is completed", async () => {
    const executor = probe(async () => DONE);
    expect(await runStep(executor, {})).toEqual({ ...DONE, next_step_context: "", fields: {} });
    const [step, context] = executor.execute.mock.calls[0];
    expect(step).toEqual({ name: "probe", executor_config: { count: 3 }, prompt_template: "" });
    expect(context).toMatchObject({ stage: "production", attempt: 1, team: null, ancestors: [] });
  });

  test("refuses a class in place of an instance", async () => {
    expect((await failureOf(Probe, {})).message).toContain("Pass an instance");
  });

  test("is not run if its config is wrong", async () => {
    const executor = probe(async () => DONE);
    expect(await failureOf(executor, { executor_config: { count: "many" } })).toMatchObject({
      code: "bad_config",
      kind: "permanent",
      message: 'executor_config.count: "count" must be a number, but it is "many".',
    });
    expect(executor.execute).not.toHaveBeenCalled();
  });

  test("renders variables once, and ${NAME} only on request", async () => {
    const executor = probe(async ({ prompt_template: template }, { render }) => ({
      ...DONE,
      summary: render(template),
      next_step_context: render(template, { env: true }),
    }));
    const options = { variables: { text: "{{ 1 + 1 }} ${ZONE}" }, env: { ZONE: "eu" } };
    expect(
      await runStep(executor, { name: "a", prompt_template: "{{ step_name }} ${ZONE} {{ text }}" }, options),
    ).toMatchObject({
      summary: "a ${ZONE} {{ 1 + 1 }} ${ZONE}",
      next_step_context: "a eu {{ 1 + 1 }} ${ZONE}",
    });
  });

  test("keeps a lone list or object in renderValue, and makes text of the rest", async () => {
    const tree = {
      alert: "{{ alert }}",
      id: "{{ alert.id }}",
      deep: [{ text: "id {{ alert.id }}" }],
      fixed: [1, null],
    };
    const executor = probe(async (_, { renderValue }) => ({ ...DONE, fields: renderValue(tree) }));
    const { fields } = await runStep(executor, {}, { variables: { alert: { id: 7 } } });
    expect(fields).toEqual({ alert: { id: 7 }, id: "7", deep: [{ text: "id 7" }], fixed: [1, null] });
  });

  test("has a new idempotency key each time, unless one is given", async () => {
    const executor = probe(async (_, { idempotencyKey }) => ({ ...DONE, summary: idempotencyKey }));
    const keyOf = async (options) => (await runStep(executor, {}, options)).summary;
    expect(await keyOf()).not.toBe(await keyOf());
    expect(await keyOf({ idempotencyKey: "order-7" })).toBe("order-7");
  });

  test("passes on traces and reports, and a veto shows as confidence 0", async () => {
    const executor = probe(async (_, { trace, report }) => {
      trace({ type: "text", content: "Looking" });
      report({ veto: "Rejected" });
      report({ model: "small" });
      return DONE;
    });
    const heard = [];
    const hear = (item) => heard.push(item);
    expect(await runStep(executor, {}, { onTrace: hear, onReport: hear })).toMatchObject({ confidence: 0 });
    expect(heard).toEqual([{ type: "text", content: "Looking" }, { veto: "Rejected" }, { model: "small" }]);
  });
});

describe("errors", () => {
  test.each([
    [new TypeError("fetch failed", { cause: new Error("connection refused") }), "fetch failed: connection refused"],
    ["just text", "just text"],
    [{}, "An object that is not an error was thrown"],
    [undefined, "undefined"],
  ])("anything thrown becomes a retryable error: %s", async (thrown, message) => {
    const error = await failureOf(
      probe(() => Promise.reject(thrown)),
      {},
    );
    expect(error).toMatchObject({ name: "StepgateError", code: "unexpected", kind: "retryable", message });
  });

  test("an executor's own error keeps its details, even if thrown before the first await", async () => {
    const details = { code: "busy", kind: "fatal", retryAfterSeconds: 5, rawResponse: { status: 503 } };
    const executor = probe(() => {
      throw new StepgateError("Busy.", details);
    });
    expect(await failureOf(executor, {})).toMatchObject({ message: "Busy.", ...details });
  });

  test.each([
    ["ok\n{{ a b }}", /^Template error at line 2: /],
    ["${NO_SUCH_NAME}", /NO_SUCH_NAME/],
  ])("a template's fault is permanent: %j", async (template, message) => {
    const error = await failureOf(
      probe(async (_, { render }) => render(template, { env: true })),
      {},
      { env: {} },
    );
    expect(error.kind).toBe("permanent");
    expect(error.message).toMatch(message);
  });

  test.each(["waitFor", "runPipeline"])("%s says that it needs an engine", async (call) => {
    const error = await failureOf(
      probe((_, context) => context[call]("key", { pipeline: "child" })),
      {},
    );
    expect(error).toMatchObject({ code: "needs_engine", message: expect.stringContaining("createEngine") });
  });
});

describe("timeout and cancel", () => {
  test("a timeout ends a step that ignores its signal", async () => {
    const error = await failureOf(probe(forever), { timeout_seconds: 0.05 });
    expect(error).toMatchObject({ code: "timeout", kind: "retryable", message: expect.stringContaining("0.05 s") });
  });

  test("a timeout also covers a start that hangs", async () => {
    const executor = probe(async () => DONE, { start: forever });
    expect(await failureOf(executor, { timeout_seconds: 0.05 })).toMatchObject({ code: "timeout" });
  });

  test("a timeout of many weeks does not fire at once", async () => {
    const executor = probe(() => new Promise((resolve) => setTimeout(resolve, 20, DONE)));
    expect(await runStep(executor, { timeout_seconds: 90 * 86_400 })).toMatchObject(DONE);
  });

  test.each([0, -1, Number.NaN, "soon"])("timeout_seconds %s is refused", async (seconds) => {
    const error = await failureOf(
      probe(async () => DONE),
      { timeout_seconds: seconds },
    );
    expect(error).toMatchObject({ code: "bad_config", message: expect.stringContaining("timeout_seconds must be") });
  });

  test("cancelling reaches the executor, and an output after it is not taken", async () => {
    const controller = new AbortController();
    const executor = probe((_, { signal }) => {
      setImmediate(() => controller.abort());
      return once(signal, "abort").then(() => DONE);
    });
    expect(await failureOf(executor, {}, { signal: controller.signal })).toMatchObject({ code: "cancelled" });
    expect(executor.execute.mock.calls[0][1].signal.aborted).toBe(true);
  });

  test("a step that is cancelled beforehand never runs", async () => {
    const executor = probe(async () => DONE);
    expect(await failureOf(executor, {}, { signal: AbortSignal.abort() })).toMatchObject({ code: "cancelled" });
    expect(executor.execute).not.toHaveBeenCalled();
  });
});

describe("start", () => {
  test("runs once, after loadFiles, however many steps come at once", async () => {
    const calls = [];
    const note = (name) => async () => calls.push(name) && DONE;
    const executor = probe(note("execute"), { loadFiles: note("loadFiles"), start: note("start") });
    await Promise.all([runStep(executor, {}), runStep(executor, {})]);
    expect(calls).toEqual(["loadFiles", "start", "execute", "execute"]);
  });

  test("is tried again after it failed", async () => {
    const start = vi.fn().mockRejectedValueOnce(new Error("Not yet"));
    const executor = probe(async () => DONE, { start });
    expect(await failureOf(executor, {})).toMatchObject({ message: "Not yet" });
    expect(await runStep(executor, {})).toMatchObject(DONE);
  });
});

test("once remembers a result as JSON, and forgets a failure", async () => {
  const action = vi
    .fn()
    .mockRejectedValueOnce(new Error("No"))
    .mockResolvedValue({ at: new Date(0) });
  const executor = probe(async (_, context) => {
    await expect(context.once("key", action)).rejects.toThrow("No");
    const results = await Promise.all([context.once("key", action), context.once("key", action)]);
    expect(results).toEqual([{ at: "1970-01-01T00:00:00.000Z" }, { at: "1970-01-01T00:00:00.000Z" }]);
    return DONE;
  });
  await runStep(executor, {});
  expect(action).toHaveBeenCalledTimes(2);
});

describe("a value from ${NAME}", () => {
  const env = { TOKEN: "s3cret/token+1" };
  const tokenIn = (context) => context.render("${TOKEN}", { env: true });

  test("is masked in the output, logs, traces and reports", async () => {
    const heard = [];
    const hear = (...parts) => heard.push(parts);
    const executor = probe(async (_, context) => {
      const token = tokenIn(context);
      context.logger.info(`Using ${token}`, { error: new Error(token) });
      context.trace({ type: "text", content: token });
      context.report({ veto: `Refused ${token}` });
      return { confidence: 1, summary: token, fields: { link: `?t=${encodeURIComponent(token)}` } };
    });
    const output = await runStep(executor, {}, { env, logger: { info: hear }, onTrace: hear, onReport: hear });
    expect(output).toMatchObject({ summary: "***", fields: { link: "?t=***" } });
    expect(heard).toEqual([
      ["Using ***", { error: "***" }],
      [{ type: "text", content: "***" }],
      [{ veto: "Refused ***" }],
    ]);
  });

  test("is masked in an error, its stack and its raw response, and the cause is dropped", async () => {
    const executor = probe(async (_, context) => {
      const token = tokenIn(context);
      throw new StepgateError(`Bad ${token}`, { code: "bad", cause: new Error(token), rawResponse: [token] });
    });
    const error = await failureOf(executor, {}, { env });
    expect([error.message, error.rawResponse, error.cause]).toEqual(["Bad ***", ["***"], undefined]);
    expect(error.stack).not.toContain(env.TOKEN);
  });

  test("is masked in the message about a bad output, which cuts long values", async () => {
    const executor = probe(async (_, context) => ({
      summary: "",
      confidence: `${"x".repeat(64)}${tokenIn(context)}!!!`,
    }));
    expect((await failureOf(executor, {}, { env })).message).not.toContain("s3cret");
  });
});

const echo = {
  name: "echo",
  configSchema: z.looseObject({}),
  execute: async ({ prompt_template, executor_config }, context) => ({
    confidence: 1,
    summary: context.render(prompt_template),
    fields: context.renderValue(executor_config),
  }),
};
const [at, ISO] = [new Date(0), "1970-01-01T00:00:00.000Z"];

test("a Date in the variables or in a payload is ISO text", async () => {
  const step = { prompt_template: "{{ at }} {{ gone is defined }}", executor_config: { given: at, all: "{{ all }}" } };
  const output = await runStep(echo, step, { variables: { at, gone: undefined, all: { list: [at] } } });
  expect(output).toMatchObject({ summary: `${ISO} False`, fields: { given: ISO, all: { list: [ISO] } } });
});

test("a variable that JSON cannot hold is still readable", async () => {
  const loop = { name: "a" };
  loop.self = loop;
  expect(
    (await runStep(echo, { prompt_template: "{{ loop_.self.name }}" }, { variables: { loop_: loop } })).summary,
  ).toBe("a");
});
