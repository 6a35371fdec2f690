import { expect, it } from "vitest";
import { describeLogEntry } from "../src/following/describe-log.js";

it.each([
  [
    { type: "tool_result", name: "bash", content: "done", rewritten_input: { command: "ls" } },
    '← bash (a hook changed the input to {"command":"ls"}) done',
  ],
  [
    { type: "tool_denied", name: "bash", server: null, rule_index: null, reason: "No." },
    "tool_denied: bash reason=No.",
  ],
])("shows what a hook did to a call (%#)", (data, text) => {
  expect(describeLogEntry({ type: "trace", data })).toBe(text);
});
