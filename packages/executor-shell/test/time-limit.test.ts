import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { runStep } from "@stepgate/core";
import { afterEach, expect, test, vi } from "vitest";
import { approve } from "./helpers.js";

afterEach(() => vi.useRealTimers());

test.each([
  [300, undefined, "exited with code 0"],
  [undefined, undefined, "timed out after 30 s"],
  [300, 40, "timed out after 40 s"],
])("a minute's script, with %s s on the step and %s s in its config: %s", async (timeout_seconds, own, outcome) => {
  const { executor, directory } = approve("#!/bin/sh\n: > started\nuntil [ -e go ]; do sleep 0.02; done\n");
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  const step = { executor_config: { script: "job", timeout_seconds: own }, timeout_seconds };
  const ending = runStep(executor, step).then(
    ({ summary }) => summary,
    ({ message }) => message,
  );
  // The step's limit, if it has one, and the script's.
  while (!existsSync(join(directory, "started")) || vi.getTimerCount() < (timeout_seconds ? 2 : 1)) await sleep(10);
  vi.advanceTimersByTime(60_000);
  writeFileSync(join(directory, "go"), "");
  expect(await ending).toContain(outcome);
});
