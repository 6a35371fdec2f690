import { rmSync } from "node:fs";
import { tempDirectory } from "@stepgate/test-support";
import { expect, test } from "vitest";
import { localFile, makeWorkspace } from "./helpers.js";

async function withLostDirectory(options = {}) {
  const lost = tempDirectory();
  const { workspace } = await makeWorkspace({ "environments/lost.yaml": localFile("lost", lost) }, options);
  rmSync(lost, { recursive: true });
  return { workspace, refusal: { code: "bad_location", message: `There is no directory ${lost} on lost.` } };
}

test("a move to an environment that cannot be used is refused, and stops no command", async () => {
  const { workspace, refusal } = await withLostDirectory();
  await workspace.call("bash", { command: "sleep 600", wait_seconds: 0 });
  await expect(workspace.changeLocation({ environment: "lost" })).rejects.toMatchObject(refusal);
  expect(workspace.location.environment).toBe("local");
  expect((await workspace.call("list_commands", {})).text).toContain('"status":"running"');
});

test("no model is told to work in a directory that is not there", async () => {
  const { workspace, refusal } = await withLostDirectory({ environment: "lost" });
  await expect(workspace.instructions()).rejects.toMatchObject(refusal);
});
