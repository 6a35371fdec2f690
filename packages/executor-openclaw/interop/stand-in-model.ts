import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";

export interface ModelCall {
  readonly model: string;
  /** The `CASE_…` word in the conversation. */
  readonly label: string;
  /** Whether OpenClaw hung up before the answer. */
  dropped: boolean;
}

export interface StandInModel {
  readonly url: string;
  callsFor(label: string): ModelCall[];
  /** Answers the held calls with this label, and holds no more of them. */
  release(label: string): void;
  stop(): void;
}

/**
 * An OpenAI-style streaming model, steered by a word in the prompt: `CASE_TOOL` reads a file first, `CASE_REFUSE`
 * gets HTTP 400, and `CASE_HOLD…` is not answered until it is released (`CASE_HOLD_DRAFT` gets a draft first).
 */
export async function startStandInModel(): Promise<StandInModel> {
  const calls: ModelCall[] = [];
  const released = new Set<string>();
  const events = new EventTarget();

  const server = createServer(async (request, response) => {
    const { model, messages } = JSON.parse(await text(request));
    const label =
      JSON.stringify(messages)
        .match(/CASE_[A-Z_]+/g)
        ?.at(-1) ?? "none";
    const call: ModelCall = { model, label, dropped: false };
    calls.push(call);
    response.on("close", () => {
      call.dropped = !response.writableEnded;
    });
    if (label === "CASE_HOLD_DRAFT" && !released.has(label)) {
      send(response, model, {
        choices: [{ index: 0, delta: { content: '{"confidence": 1, "summary": "draft"} But' } }],
      });
    }
    if (label.startsWith("CASE_HOLD") && !released.has(label)) await once(events, label);

    if (label === "CASE_REFUSE") {
      response.writeHead(400, { "content-type": "application/json" });
      response.end(JSON.stringify({ error: { message: "The stand-in refuses", type: "invalid_request_error" } }));
    } else if (label.includes("TOOL") && !messages.some(({ role }: { role: string }) => role === "tool")) {
      const read = { name: "read", arguments: '{"path":"note.txt"}' };
      const tool_calls = [{ index: 0, id: "call_1", type: "function", function: read }];
      stream(response, model, [{ content: "Reading first." }, { tool_calls }], "tool_calls");
    } else {
      const reply = JSON.stringify({ confidence: 0.9, summary: label, action: "restart" });
      stream(response, model, [{ content: `Done.\n\`\`\`json\n${reply}\n\`\`\`` }], "stop");
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    callsFor: (label) => calls.filter((call) => call.label === label),
    release: (label) => {
      released.add(label);
      events.dispatchEvent(new Event(label));
    },
    stop: () => {
      server.closeAllConnections();
      server.close();
    },
  };
}

function stream(response: ServerResponse, model: string, deltas: object[], finishReason: string): void {
  const chunks = [
    ...deltas.map((delta) => ({ choices: [{ index: 0, delta }] })),
    { choices: [{ index: 0, delta: {}, finish_reason: finishReason }] },
    { choices: [], usage: { prompt_tokens: 100, completion_tokens: 20, total_tokens: 120 } },
  ];
  for (const chunk of chunks) send(response, model, chunk);
  response.end("data: [DONE]\n\n");
}

function send(response: ServerResponse, model: string, chunk: object): void {
  if (!response.headersSent) response.writeHead(200, { "content-type": "text/event-stream" });
  response.write(`data: ${JSON.stringify({ id: "c1", object: "chat.completion.chunk", model, ...chunk })}\n\n`);
}
