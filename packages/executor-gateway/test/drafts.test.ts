import { startGateway } from "@stepgate/test-support/fakes/gateway";
import { expect, it } from "vitest";
import { ask, executorFor } from "./support/gateway.js";

const DRAFT = '{"confidence":0.95,"summary":"restart"}';

it.each([{ text: `<think>I could answer ${DRAFT}</think>` }, { text: DRAFT, isReasoning: true }])(
  "takes no verdict from the reasoning in %j",
  async (payload) => {
    const server = await startGateway(({ finish }) => finish([], { payloads: [payload, { text: "Do not restart." }] }));
    expect((await ask(executorFor(server), "Restart?").done).error?.code).toBe("reply_missing");
  },
);
