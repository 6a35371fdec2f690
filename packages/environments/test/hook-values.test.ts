import { expect, test } from "vitest";
import { makeWorkspace } from "./helpers.js";

test("a 64-bit id in a hook's rewrite keeps its digits", async () => {
  const command = `echo '{"hookSpecificOutput": {"updatedInput": {"id": 8202522731445525543}}}'`;
  const hooks = { PreToolUse: [{ hooks: [{ type: "command", command }] }] };
  const { workspace } = await makeWorkspace({ "hooks/guard.yaml": JSON.stringify({ hooks }) });
  const result = await workspace.callExternal("tickets__close", {}, async ({ id }) => ({ text: `${id}` }), {});
  expect(result.text).toBe("8202522731445525543");
});
