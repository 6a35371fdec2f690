import assert from "node:assert/strict";
import type { ServerResponse } from "node:http";
import { expect, onTestFinished } from "vitest";
import { startHttpServer } from "../src/index.js";
import { anthropic } from "./models/anthropic.js";
import { chat } from "./models/chat.js";
import type { Answer, Dialect, Seen } from "./models/dialect.js";
import type { FlavourName } from "./models/flavours.js";
import { google } from "./models/google.js";
import { responses } from "./models/responses.js";

export type { Answer, Seen };

export const PROTOCOLS = ["anthropic", "openai_chat", "openai", "google"] as const;
export const KEY = "test-key-0123456789";

export type Script = Answer[] | ((seen: Seen) => Answer | Promise<Answer>);

export interface ModelServerOptions {
  /** Four characters of a request are then a token. A larger request uses up no answer, and goes to `overflows`. */
  contextWindow?: number;
  /** Whose Chat Completions it speaks. */
  flavour?: FlavourName;
  /** A refused request then only goes to `refusals`. */
  mayRefuse?: boolean;
}

export const verdict = (confidence = 0.9, more = {}): Answer => ({
  text: JSON.stringify({ confidence, summary: "Done", ...more }),
});

/**
 * Speaks the four protocols, and refuses what their vendors are known to refuse; some rules go by the model's name.
 * A refused request, or one past the script's end, fails the test. Each answer costs 100 tokens in and 20 out.
 */
export async function startModelServer(
  script: Script,
  { contextWindow, flavour = "plain", mayRefuse }: ModelServerOptions = {},
) {
  const [seen, overflows, refusals]: [Seen[], Seen[], string[]] = [[], [], []];
  onTestFinished(() => expect(mayRefuse ? [] : refusals).toEqual([]));
  let ids = 0;
  const { url, requests } = await startHttpServer(async ({ method, url: target, headers, body: text }, response) => {
    // A proxy gets the whole address.
    const path = target.replace(/^http:\/\/[^/]+/, "");
    const inPath = path.match(/^\/v1beta\/(?:models\/)?(.+):streamGenerateContent\?alt=sse$/)?.[1];
    const [dialect, endpoint] = dialectOf(path, headers["anthropic-version"] === "2023-06-01", flavour);
    const fail = (status: number, message: string, code?: string, more = {}) => {
      response.writeHead(status, { "content-type": "application/json", ...more });
      response.end(JSON.stringify(dialect.errorBody(status, message, code)));
    };
    const key = dialect.keyOf(headers);
    if (key !== KEY)
      return fail(
        dialect === google ? 400 : 401,
        `Incorrect API key provided: ${key}`,
        dialect === google ? "API_KEY_INVALID" : undefined,
      );
    if (method === "GET" && /^\/v1(beta)?\/models$/.test(path)) return response.end('{"data": []}');
    if (method !== "POST" || (path !== endpoint && !inPath)) return fail(404, "Not found");

    let answer: Answer;
    let request: Seen;
    try {
      const body = JSON.parse(text);
      const inputTokens = contextWindow ? Math.ceil(text.length / 4) : 100;
      request = {
        model: inPath ?? body.model,
        system: "",
        tools: {},
        userTexts: [],
        results: [],
        images: [],
        body,
        closed: false,
        inputTokens,
      };
      dialect.read(body, request, headers);
      const overflow = contextWindow && inputTokens > contextWindow && dialect.overflow(request, contextWindow);
      if (overflow) {
        overflows.push(request);
        return fail(400, overflow.message, overflow.code);
      }
      seen.push(request);
      response.on("close", () => Object.assign(request, { closed: true }));
      answer = Array.isArray(script) ? script[seen.length - 1] : await script(request);
      assert(answer, "the script has ended");
    } catch (error) {
      refusals.push(error.message);
      return fail(400, error.message);
    }
    if (answer.status) return fail(answer.status, answer.text ?? "Scripted failure", answer.code, answer.headers);
    const calls = (answer.calls ?? []).map(([name, input]) => ({
      number: ++ids,
      name,
      json: typeof input === "string" ? input : JSON.stringify(input),
    }));
    return send(response, dialect, dialect.stream(answer, calls, request), answer.fault);
  });
  const provider = (protocol: (typeof PROTOCOLS)[number]) => ({
    protocol,
    base_url: `${url}/${protocol === "google" ? "v1beta" : "v1"}`,
    api_key: KEY,
    retry_delay_seconds: 0.01,
  });
  return { url, seen, overflows, refusals, requests, provider };
}

function dialectOf(path: string, isAnthropic: boolean, flavour: FlavourName): [Dialect, endpoint?: string] {
  if (isAnthropic) return [anthropic, "/v1/messages"];
  if (path.startsWith("/v1beta/")) return [google];
  return path === "/v1/responses" ? [responses, path] : [chat(flavour), "/v1/chat/completions"];
}

function send(
  response: ServerResponse,
  dialect: Dialect,
  { events, last }: ReturnType<Dialect["stream"]>,
  fault: Answer["fault"],
) {
  const frame = (event) =>
    `${event.type ? `event: ${event.type}\n` : ""}data: ${event === "[DONE]" ? event : JSON.stringify(event)}\n\n`;
  const start = events.map(frame).join("");
  response.writeHead(200, { "content-type": "text/event-stream" });
  if (fault === "hang") return response.write(start);
  if (fault === "drop") return response.write(start, () => response.destroy());
  if (fault === "end") return response.end(start);
  return response.end(start + (fault === "error" ? [dialect.overloadedEvent] : last).map(frame).join(""));
}
