import { existsSync, readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { createEngine } from "@stepgate/engine";
import { writeFiles } from "@stepgate/test-support";
import { expect, it } from "vitest";
import { project } from "./harness.js";

// VectorStep's own sample pipelines. They are not ours to ship, so they are read from beside the repository.
const CORPUS = fileURLToPath(new URL("../../../../shared/corpus/vectorstep", import.meta.url));
const ABSENT = `VectorStep's sample pipelines are not at ${CORPUS}.`;
const LACKS_AGENTS = "promotion-readiness-criteria.yaml";

function corpusProject() {
  const config = {
    pipeline_config_dir: join(CORPUS, "pipelines"),
    step_library_dir: join(CORPUS, "steps"),
    security: { allow_shell_checks: true },
  };
  return project({ "config.yaml": JSON.stringify(config) });
}

async function errorsIn({ json }) {
  return (await json("validate")).problems.filter(({ severity }) => severity === "error");
}

/** A confident answer with every field that the pipeline reads, and with the values that its conditions look for. */
function answerFor(definition) {
  const text = JSON.stringify(definition);
  const fields = {};
  for (const [, field] of text.matchAll(/steps\.\w+\.(\w+)/g)) fields[field] = "some text";
  for (const [, field, value] of text.matchAll(/steps\.\w+\.(\w+) == '(\w+)'/g)) fields[field] = value;
  for (const [, field] of text.matchAll(/"over":"[^"]*steps\.\w+\.(\w+)/g)) fields[field] = ["one", "two", "three"];
  const { output, ...own } = fields;
  return { ...own, confidence: 0.9, summary: "All is well", proceed: true };
}

function casesFor(definition) {
  const steps = definition.steps.flatMap((node) => node.branches ?? [{ ...(node.branch ?? node), name: node.name }]);
  const each = (has, value) => Object.fromEntries(steps.filter(has).map((step) => [step.name, value(step)]));
  const answer = answerFor(definition);
  const given = {
    event: join(CORPUS, "alertmanager_critical.json"),
    source: "alertmanager",
    steps: each(Boolean, () => answer),
    verifiers: each(
      ({ verifier }) => verifier,
      () => answer,
    ),
    judges: each(
      ({ grounding }) => grounding,
      () => answer,
    ),
    checks: each(
      ({ checks }) => checks.length,
      ({ checks }) => Object.fromEntries(checks.map(({ name }) => [name, true])),
    ),
    calibration: each(
      ({ calibration }) => calibration,
      () => 1,
    ),
  };
  const names = definition.steps.map(({ name }) => name);
  const [first] = definition.steps;
  const gated = { escalate: "escalated", abort: "aborted", proceed: "completed" }[first.gate.on_low_confidence];
  return [
    { name: "every step runs", ...given, expect: { status: "completed", ran: names } },
    {
      name: "the first step is unsure",
      ...given,
      steps: { ...given.steps, [first.name]: { ...answer, confidence: 0 } },
      expect: { status: gated },
    },
  ];
}

it("every sample validates unchanged, but for branches that name no agent", async ({ skip }) => {
  skip(!existsSync(CORPUS), ABSENT);
  const found = (await errorsIn(corpusProject())).map(({ file, message }) => [basename(file), message]);
  expect(found).toEqual(Array(2).fill([LACKS_AGENTS, expect.stringContaining('"agent" is required')]));
});

it("every sample runs to its end under stepgate test", async ({ skip }) => {
  skip(!existsSync(CORPUS), ABSENT);
  const folder = corpusProject();
  const lines = readFileSync(join(CORPUS, "pipelines", LACKS_AGENTS), "utf8").split("\n");
  for (const { line, column } of (await errorsIn(folder)).reverse())
    lines.splice(line, 0, `${" ".repeat(column - 1)}executor_config: {agent: any}`);
  writeFiles(folder.cwd, { [LACKS_AGENTS]: lines.join("\n") });

  const engine = await createEngine({
    config: join(folder.cwd, "config.yaml"),
    pipelineFiles: [join(folder.cwd, LACKS_AGENTS)],
    packageDirectories: [fileURLToPath(new URL("..", import.meta.url))],
    runs: "own",
  });
  await engine.close();
  for (const { file, definition } of engine.listPipelines())
    writeFiles(folder.cwd, {
      [`${definition.name}.test.yaml`]: JSON.stringify({ pipeline: file, cases: casesFor(definition) }),
    });

  const { code, stdout } = await folder.run("test");
  expect(stdout).toMatch(new RegExp(`\n${2 * readdirSync(join(CORPUS, "pipelines")).length} passed\n$`));
  expect(code).toBe(0);
});
