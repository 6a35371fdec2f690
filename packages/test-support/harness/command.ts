import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";

const BIN = fileURLToPath(new URL("../../../apps/cli/bin/stepgate.js", import.meta.url));

/** The real command, killed when the test ends. `ready` is its first output, or its end. */
export function stepgate({ cwd, env }, ...args) {
  const child = spawn(process.execPath, [BIN, ...args], {
    cwd,
    env: { ...process.env, ...env },
    stdio: ["ignore", "pipe", "pipe"],
  });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) child[name].on("data", (text) => (output[name] += text));
  const ended = once(child, "close").then(([code]) => ({ code, ...output }));
  onTestFinished(() => child.kill("SIGKILL") && ended);
  return { child, output, ended, ready: Promise.race([once(child.stdout, "data"), ended]) };
}
