import { startOpenClaw } from "@stepgate/test-support/fakes/openclaw";
import { expect, it } from "vitest";
import { ask, executorFor } from "./support/openclaw.js";

const DRAFT = '{"confidence":0.95,"summary":"restart"}';
const NO = { type: "text", text: "Do not restart." };

it.each([{ text: `<think>I could answer ${DRAFT}</think>` }, { text: DRAFT, isReasoning: true }])(
  "takes no verdict from the reasoning in %j",
  async (payload) => {
    const server = await startOpenClaw({
      agent: ({ accept, reply }) => {
        accept();
        reply({ status: "ok", result: { payloads: [payload, NO] } });
      },
    });
    expect((await ask(executorFor(server), "Restart?").done).error?.code).toBe("reply_missing");
  },
);

it("takes no verdict from a reasoning block of a turn that it rejoins", async () => {
  const messages = [
    { role: "user", content: "Restart?", idempotencyKey: "key-1:user" },
    { role: "assistant", content: [{ type: "reasoning", text: DRAFT }, NO], stopReason: "stop" },
  ];
  const server = await startOpenClaw({ "chat.history": ({ reply }) => reply({ messages }) });
  expect((await ask(executorFor(server), "Restart?", {}, "key").done).error?.code).toBe("reply_missing");
});
