import { expect, it } from "vitest";
import { parseFrame } from "../src/frames.js";

it("keeps the digits of a 64-bit id in a tool call, which a judge reads in the trace", () => {
  const frame = parseFrame('{"type": "event", "event": "agent", "payload": {"args": {"id": 8202522731445525543}}}');
  expect(frame.payload).toEqual({ args: { id: "8202522731445525543" } });
});
