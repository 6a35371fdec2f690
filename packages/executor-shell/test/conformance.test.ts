import { checkConformance } from "@stepgate/core/testing";
import { test } from "vitest";
import { ShellExecutor } from "../src/index.js";
import { approve } from "./helpers.js";

test("passes the conformance kit", async () => {
  const { settings, directory } = approve('#!/bin/sh\nsleep "$1"');
  await checkConformance({
    create: () => new ShellExecutor(settings, { configDirectory: directory }),
    step: { executor_config: { script: "job", args: ["{{ seconds }}"] } },
    slowStep: { executor_config: { script: "job", args: ["100"] } },
    failingStep: { executor_config: { script: "unlisted" } },
    variables: { seconds: 0 },
  });
});
