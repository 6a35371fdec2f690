import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { tempDirectory, writeFiles } from "@stepgate/test-support";
import { expect, onTestFinished, test, vi } from "vitest";
import { samplesOf } from "./pages.js";
import { BIN } from "./project.js";

const PATIENCE = { timeout: 30_000 };

test("the quick start works from top to bottom", async () => {
  const bin = tempDirectory({ stepgate: `#!/bin/sh\nexec "${process.execPath}" "${BIN}" "$@"` });
  chmodSync(join(bin, "stepgate"), 0o755);
  let cwd = tempDirectory();
  let url: string | undefined;

  function start(line) {
    const child = spawn("sh", ["-c", `exec ${line}`], { cwd, env: { PATH: `${bin}:${process.env.PATH}` } });
    const running = { output: "", ended: once(child, "close") };
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (running.output += text));
    onTestFinished(() => child.kill("SIGKILL") && running.ended);
    return running;
  }

  async function follow(line) {
    if (line.startsWith("cd ")) {
      cwd = join(cwd, line.slice(3));
    } else if (line === "stepgate serve") {
      const service = start(`${line} --port 0`);
      url = await vi.waitUntil(() => /http:\/\/127\.0\.0\.1:\d+/.exec(service.output)?.[0], PATIENCE);
    } else {
      const running = start(line.replace("http://127.0.0.1:8000", url));
      // With no terminal to ask on, the run prints the command that answers it.
      if (line.includes("--input small.json"))
        await follow(await vi.waitUntil(() => /stepgate approvals approve \S+/.exec(running.output)?.[0], PATIENCE));
      const [code] = await running.ended;
      expect(code, `${line}\n${running.output}`).toBe(Number(/# exits with (\d)/.exec(line)?.[1] ?? 0));
    }
  }

  for (const { file, text } of samplesOf("docs/quick-start.md")) {
    if (!file) for (const line of text.trim().split(/(?<!\\)\n/)) await follow(line);
    else writeFiles(cwd, { [file]: (existsSync(join(cwd, file)) ? readFileSync(join(cwd, file), "utf8") : "") + text });
  }

  const get = async (path) => (await fetch(url + path)).json();
  const { token } = await vi.waitUntil(async () => (await get("/approvals")).approvals[0], PATIENCE);
  expect(await (await fetch(`${url}/ui/approvals`)).text()).toContain("Release v3?");
  await fetch(`${url}/approvals/${token}/approve`, { method: "POST" });
  const statuses = async () => (await get("/runs?pipeline=release")).runs.map(({ status }) => status);
  await expect.poll(statuses, PATIENCE).toEqual(["completed", "completed", "escalated"]);
}, 180_000);
