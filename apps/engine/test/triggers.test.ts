import { basename } from "node:path";
import { tempDirectory } from "@stepgate/test-support";
import { describe, expect, test } from "vitest";
import { pipeline, setUp } from "./support.js";

const triggered = (name, match, stage = "production") => pipeline(["a"], { name, stage, trigger: { match } });
const inFiles = (...pipelines) =>
  setUp([], {
    directory: tempDirectory(
      Object.fromEntries(pipelines.map((one) => [`pipelines/${one.name}.yaml`, JSON.stringify(one)])),
    ),
  });

test("a pipeline in testing does not hide a production one, unless the sender allows testing", async () => {
  const match = { severity: "critical" };
  const { engine } = await inFiles(triggered("restart-v2", match, "testing"), triggered("restart", match));
  expect(await engine.submit(match)).toMatchObject([{ status: "accepted", pipeline: "restart" }]);
  expect(await engine.submit(match, { allowTesting: true })).toMatchObject([{ pipeline: "restart-v2" }]);
  expect(await engine.submit({ pipeline: "restart-v2" })).toMatchObject([{ status: "skipped_testing" }]);
  expect(await engine.validate()).toEqual([]);
});

describe("a hidden trigger", () => {
  test.each([
    [{}, { severity: "critical" }, true],
    [{ severity: "critical" }, { severity: "critical", service: "db" }, true],
    [{ "labels.service": "db" }, { service: { eq: "db" } }, true],
    [{ service: { regex: "^d" } }, { service: { in: ["db", "dns"] } }, true],
    [{ service: { ne: "db" } }, { service: { not_in: ["db", "dns"] } }, true],
    [{ code: { gte: 500 } }, { code: { gt: 500, lt: 600 } }, true],
    [{ severity: "critical", service: "db" }, { severity: "critical" }, false],
    [{ "labels.team": "ops" }, { team: "ops" }, false],
    [{ service: { ne: "db" } }, {}, false],
    [{ service: { regex: "^d" } }, { service: { regex: "b$" } }, false],
    [{ code: { gt: 500 } }, { code: { gte: 500 } }, false],
  ])("%j before %j: %s", async (first, second, hidden) => {
    const { engine } = await inFiles(triggered("a", first), triggered("b", second));
    expect((await engine.validate()).map(({ file, severity, message }) => [basename(file), severity, message])).toEqual(
      hidden ? [["b.yaml", "warning", expect.stringContaining('never fires: "a" in a.yaml')]] : [],
    );
  });

  test.each([
    ["production", "testing", 1],
    ["testing", "testing", 1],
    ["testing", "production", 0],
  ])("%s before %s gives %i warnings", async (first, second, count) => {
    const { engine } = await inFiles(triggered("a", {}, first), triggered("b", {}, second));
    expect(await engine.validate()).toHaveLength(count);
  });

  test("is never one that an event does reach", async () => {
    const bounds = ["gt", "gte", "lt", "lte"].flatMap((operator) => [{ [operator]: 1 }, { [operator]: 2 }]);
    const matchers = ["1", { ne: "1" }, { in: ["1", "x"] }, { not_in: ["2", "x"] }, { regex: "^1" }, ...bounds];
    const pairs = matchers.flatMap((first) => matchers.map((second) => [first, second]));
    const { engine } = await setUp(
      pairs.flatMap((pair, index) => pair.map((n, place) => triggered(`${index}.${place}`, { pair: `${index}`, n }))),
    );
    const results = await Promise.all(
      pairs.flatMap((_, pair) =>
        ["0", "1", "1.5", "2", "3", "x", "y"].map((n) =>
          engine.submit({ labels: { pair, n } }).catch((error) => {
            expect(error.code).toBe("no_pipeline");
            return [];
          }),
        ),
      ),
    );
    const reached = new Set(results.flat().map((result) => result.pipeline));
    const warned = engine.listPipelines().flatMap(({ name, problems }) => (problems.length > 0 ? [name] : []));
    expect(warned.length).toBeGreaterThan(2 * matchers.length);
    expect(warned.filter((name) => reached.has(name))).toEqual([]);
  });
});

describe("a path in match", () => {
  const event = {
    labels: { service: "checkout", team: "web", "app.kubernetes.io/name": "shop", "metadata.name": "pod-1" },
    data: { region: "eu", order: { amount: 250, paid: true, coupon: null, items: ["a"] }, "a.b": "dotted" },
  };

  test.each([
    [{ "labels.service": "checkout" }, true],
    [{ "labels.app.kubernetes.io/name": "shop", "app.kubernetes.io/name": "shop" }, true],
    [{ "labels.team": "web", team: "ops" }, true],
    [{ "metadata.region": { in: ["eu"] }, "metadata.a.b": "dotted" }, true],
    [{ "metadata.order.amount": { gt: 100 }, "metadata.order.paid": true }, true],
    [{ "metadata.name": "pod-1" }, true],
    [{ "labels.service": "search" }, false],
    [{ "metadata.order.coupon": { ne: "x" } }, false],
    [{ "metadata.order": { ne: "x" } }, false],
    [{ "metadata.order.items": "a" }, false],
    [{ "metadata.absent.deeper": { ne: "x" } }, false],
    [{ "metadata.constructor.name": "Object" }, false],
  ])("%j: %s", async (match, matches) => {
    const { engine } = await setUp([triggered("first", match), triggered("rest", {})]);
    expect(await engine.submit(event, { team: "ops" })).toMatchObject([{ pipeline: matches ? "first" : "rest" }]);
  });

  test("reads an alert's annotations", async () => {
    const { engine } = await setUp(triggered("p", { "metadata.annotations.runbook": "restart" }));
    const payload = { alerts: [{ annotations: { runbook: "restart" } }] };
    expect(await engine.submit(payload, { source: "alertmanager" })).toMatchObject([{ status: "accepted" }]);
  });

  test.each([
    [{ "annotations.runbook": "x" }, 'Did you mean "metadata.annotations.runbook"?'],
    [{ "data.region": "x" }, 'Did you mean "metadata.region"?'],
    [{ labels: { service: "x" } }, 'such as "labels.service"'],
  ])("%j is pointed to the right spelling", async (match, hint) => {
    const { engine } = await setUp(triggered("p", match));
    expect(engine.problems.map(({ message }) => message)).toContainEqual(expect.stringContaining(hint));
  });
});
