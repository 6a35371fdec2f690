import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { runStep } from "@stepgate/core";
import { isAlive, tempDirectory } from "@stepgate/test-support";
import { expect } from "vitest";
import { ShellExecutor } from "../src/index.js";

export const sha256 = (content) => createHash("sha256").update(content).digest("hex");

/** An executor whose allowlist has the one script "job". */
export function approve(content, entry = {}) {
  const directory = tempDirectory({ "scripts/job": content });
  const settings = { enabled: true, allowed: [{ name: "job", path: "job", sha256: sha256(content), ...entry }] };
  const executor = new ShellExecutor(settings, { configDirectory: directory });
  const run = (config = {}, options = {}) =>
    runStep(executor, { executor_config: { script: "job", ...config } }, options);
  return { directory, settings, executor, run };
}

export const asStep = (config) => ({
  name: "step",
  prompt_template: "",
  executor_config: { args: [], env: {}, ...config },
});

/** Starts a child, notes its pid in the file named by $1, and waits. */
export const SLEEPER = '#!/bin/sh\nsleep 100 &\necho "$! $0" > "$1.tmp"; mv "$1.tmp" "$1"\nwait\n';

export async function sleeperIn(file) {
  await expect.poll(() => existsSync(file), { timeout: 30_000 }).toBe(true);
  const [pid, copy] = readFileSync(file, "utf8").trim().split(" ");
  return { pid: Number(pid), copy };
}

export async function expectGone({ pid, copy }) {
  await expect.poll(() => isAlive(pid) || existsSync(copy), { timeout: 30_000 }).toBe(false);
}
