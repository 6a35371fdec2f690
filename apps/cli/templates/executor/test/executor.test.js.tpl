import assert from "node:assert/strict";
import { test } from "node:test";
import { runStep } from "@stepgate/core";
import { checkConformance } from "@stepgate/core/testing";
import { __CLASS__ } from "../dist/index.js";

const step = { executor_config: { who: "{{ team_name }}" } };
const variables = { team_name: "on-call" };

test("greets", async () => {
  const output = await runStep(new __CLASS__(), step, { variables });
  assert.equal(output.summary, "Hello, on-call.");
});

test("keeps the executor contract", () =>
  checkConformance({
    create: () => new __CLASS__(),
    step,
    slowStep: { executor_config: { who: "on-call", delay_seconds: 3600 } },
    failingStep: { executor_config: { who: "" } },
    variables,
  }));
