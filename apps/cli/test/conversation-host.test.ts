import { fileURLToPath } from "node:url";
import { expect, it } from "vitest";
import { launch, project } from "./harness.js";

it("the built-in executor has the types that chat and mcp take it to have", { timeout: 120_000 }, async () => {
  const cwd = fileURLToPath(new URL("../../..", import.meta.url));
  const flags = "--strict --noEmit --skipLibCheck --module nodenext --types node".split(" ");
  const args = ["node_modules/typescript/bin/tsc", ...flags, "apps/cli/test/fixtures/conversation-host.ts"];
  expect(await launch(process.execPath, args, { cwd }).done).toMatchObject({ code: 0, stdout: "" });
});

it("chat says so if the project's own executor of that name holds no conversations", async () => {
  const { run } = project({
    "package.json": '{"dependencies": {"mine": "*", "probe-executor": "*"}}',
    "node_modules/mine/package.json": JSON.stringify({
      name: "mine",
      version: "1.0.0",
      type: "module",
      main: "index.js",
      stepgate: { contract: 1, executors: ["agent"] },
    }),
    "node_modules/mine/index.js":
      'import Probe from "probe-executor"; export default class extends Probe { name = "agent" }',
  });
  expect(await run("chat", { input: "" })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("no openConversation"),
  });
});
