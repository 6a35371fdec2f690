import { expect, it } from "vitest";
import { compile, compileCondition, render, STARTED } from "../src/index.js";

const steps = {
  restart: Object.defineProperty({ summary: "ok" }, STARTED, { value: true }),
  skipped: { started: true, "stepgate.started": true },
  text: "started",
};

it.each([
  ["restart", true],
  ["skipped", false],
  ["text", false],
  ["absent", false],
])("steps.%s is started: %s", (name, expected) => {
  const onMissing = ({ guarded }) => expect(guarded).toBe(true);
  expect(compileCondition(`steps.${name} is started`).test({ steps }, { onMissing })).toBe(expected);
});

it("guards what is read after it", () => {
  const { references } = compile("{% if steps.a is started %}{{ steps.a.summary }}{% endif %}");
  expect(references.map(({ guarded }) => guarded)).toEqual([true, true]);
});

it("decides on the real value where text is masked", () => {
  expect(render("{{ steps.restart is started }}", { steps }, { mask: structuredClone })).toBe("True");
});
