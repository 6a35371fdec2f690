import assert from "node:assert/strict";
import { expect, onTestFinished } from "vitest";
import { startHttpServer } from "../src/index.js";

export const PROTOCOLS = ["anthropic", "openai_chat"] as const;
export const KEY = "test-key-0123456789";

export interface Answer {
  thinking?: string;
  text?: string;
  /** Arguments that are a string are sent as they are. */
  calls?: [name: string, input: unknown][];
  /** `length` and `refusal` are put in the protocol's words. Any other is sent as it is. */
  stop?: string;
  /** An HTTP error instead. */
  status?: number;
  headers?: Record<string, string>;
  /** After the text: stays silent, ends the body, drops the socket, or sends an error event. */
  fault?: "hang" | "end" | "drop" | "error";
}

/** A request, in one shape for both protocols. */
export interface Seen {
  model: string;
  system: string;
  tools: Record<string, { properties: Record<string, { enum?: string[] }> }>;
  userTexts: string[];
  results: string[];
  images: string[];
  // biome-ignore lint/suspicious/noExplicitAny: the request as it came
  body: Record<string, any>;
  closed: boolean;
  inputTokens: number;
}

export type Script = Answer[] | ((seen: Seen) => Answer | Promise<Answer>);

export const verdict = (confidence = 0.9, more = {}): Answer => ({
  text: JSON.stringify({ confidence, summary: "Done", ...more }),
});

/**
 * Speaks Anthropic's Messages API and OpenAI's Chat Completions, and refuses what their documents say that they refuse.
 * A refused request, or one past the script's end, fails the test. Each answer costs 100 tokens in and 20 out.
 * With `contextWindow`, four characters of a request are a token, and a larger request is refused: it then uses up no
 * answer, and is listed in `overflows` instead of `seen`.
 */
export async function startModelServer(script: Script, { contextWindow }: { contextWindow?: number } = {}) {
  const overflows: Seen[] = [];
  const seen: Seen[] = [];
  const violations: string[] = [];
  onTestFinished(() => expect(violations).toEqual([]));
  let ids = 0;
  const { url, requests } = await startHttpServer(async ({ method, url: path, headers, body: text }, response) => {
    const anthropic = headers["anthropic-version"] === "2023-06-01";
    const fail = (status, message, more = {}) => {
      const error = { type: status === 429 ? "rate_limit_error" : "api_error", message };
      response.writeHead(status, { "content-type": "application/json", ...more });
      response.end(JSON.stringify(anthropic ? { type: "error", error } : { error }));
    };
    const key = anthropic ? headers["x-api-key"] : headers.authorization?.replace(/^Bearer /, "");
    if (key !== KEY) return fail(401, `Incorrect API key provided: ${key}`);
    if (method === "GET" && path === "/v1/models") return response.end('{"data": []}');
    if (method !== "POST" || path !== (anthropic ? "/v1/messages" : "/v1/chat/completions"))
      return fail(404, "Not found");

    let answer: Answer;
    let tokens: number;
    try {
      const body = JSON.parse(text);
      const request: Seen = {
        model: body.model,
        system: "",
        tools: {},
        userTexts: [],
        results: [],
        images: [],
        body,
        closed: false,
        inputTokens: contextWindow ? Math.ceil(text.length / 4) : 100,
      };
      (anthropic ? readAnthropic : readOpenAi)(body, request);
      tokens = request.inputTokens;
      if (contextWindow && tokens > contextWindow) {
        overflows.push(request);
        return fail(
          400,
          anthropic
            ? `prompt is too long: ${tokens} tokens > ${contextWindow} maximum`
            : `This model's maximum context length is ${contextWindow} tokens. However, your messages resulted in ${tokens} tokens.`,
        );
      }
      seen.push(request);
      response.on("close", () => Object.assign(request, { closed: true }));
      answer = Array.isArray(script) ? script[seen.length - 1] : await script(request);
      assert(answer, "the script has ended");
    } catch (error) {
      violations.push(error.message);
      return fail(400, error.message);
    }
    if (answer.status) return fail(answer.status, answer.text ?? "Scripted failure", answer.headers);
    response.writeHead(200, { "content-type": "text/event-stream" });
    const calls = (answer.calls ?? []).map(([name, input]) => ({
      // Some OpenAI-compatible servers give ids that Anthropic refuses.
      id: anthropic ? `toolu_${++ids}` : `functions.call:${++ids}`,
      name,
      json: typeof input === "string" ? input : JSON.stringify(input),
    }));
    const { events, last } = (anthropic ? anthropicEvents : openAiEvents)(answer, calls, tokens);
    const frame = (event) => `${anthropic ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`;
    const start = events.map(frame).join("");
    if (answer.fault === "hang") return response.write(start);
    if (answer.fault === "drop") return response.write(start, () => response.destroy());
    if (answer.fault === "end") return response.end(start);
    const error = { type: "overloaded_error", message: "Overloaded" };
    if (answer.fault === "error") return response.end(start + frame(anthropic ? { type: "error", error } : { error }));
    return response.end(start + last.map(frame).join("") + (anthropic ? "" : "data: [DONE]\n\n"));
  });
  const provider = (protocol: (typeof PROTOCOLS)[number]) => ({
    protocol,
    base_url: `${url}/v1`,
    api_key: KEY,
    retry_delay_seconds: 0.01,
  });
  return { url, seen, overflows, requests, provider };
}

const halves = (text: string) => [text.slice(0, text.length / 2), text.slice(text.length / 2)];

function onlyKeys(object, keys: string) {
  for (const key of Object.keys(object))
    assert(keys.split(" ").includes(key), `${key}: extra inputs are not permitted`);
}

function addTool(seen: Seen, name, schema) {
  for (const key of ["oneOf", "allOf", "anyOf"])
    assert(!(key in schema), `${name}: a tool's schema may not have ${key} at the top level`);
  assert.match(name, /^[\w-]{1,64}$/);
  assert(!(name in seen.tools), "tool names must be unique");
  assert(schema.type === "object" && schema.properties, `${name}: the schema must be an object's`);
  seen.tools[name] = schema;
}

function readAnthropic(body, seen: Seen) {
  onlyKeys(body, "model max_tokens system messages tools tool_choice stream thinking output_config");
  assert(body.stream === true && Number.isInteger(body.max_tokens));
  const budget = body.thinking?.budget_tokens;
  assert(budget === undefined || (budget >= 1024 && budget < body.max_tokens), "budget_tokens is out of range");
  assert(JSON.stringify(body).split('"cache_control"').length <= 5, "at most 4 blocks may have cache_control");
  seen.system = body.system.map(({ text }) => text).join("");
  for (const { name, input_schema } of body.tools ?? []) addTool(seen, name, input_schema);
  assert(body.messages[0].role === "user" && body.messages.at(-1).role === "user", "the user must begin and end");
  let open: string[] = [];
  for (const { role, content } of body.messages) {
    assert(content.length > 0, "messages must have content");
    const answered = content.slice(0, open.length).map((block) => block.tool_use_id);
    assert.deepEqual(answered, open, "each tool_use needs a tool_result at the start of the next message");
    assert.equal(content.filter(({ type }) => type === "tool_result").length, open.length, "unexpected tool_result");
    open = [];
    for (const block of content) {
      if (block.type === "text") assert(block.text.trim(), "text blocks must not be blank");
      if (block.type === "text" && role === "user") seen.userTexts.push(block.text);
      if (block.type === "thinking") assert.equal(block.signature, `signed:${block.thinking}`, "invalid signature");
      if (block.type === "image") seen.images.push(block.source.data);
      if (block.type === "tool_result") seen.results.push(block.content);
      if (block.type !== "tool_use") continue;
      assert.match(block.id, /^[\w-]+$/);
      assert.equal(block.input?.constructor, Object, "tool_use.input must be an object");
      open.push(block.id);
    }
  }
}

function readOpenAi(body, seen: Seen) {
  onlyKeys(body, "model max_tokens messages tools tool_choice stream stream_options reasoning_effort");
  assert(body.stream === true && body.stream_options.include_usage === true);
  assert(body.tools?.length !== 0, "tools must not be empty");
  for (const tool of body.tools ?? []) addTool(seen, tool.function.name, tool.function.parameters);
  let open: string[] = [];
  for (const message of body.messages) {
    onlyKeys(message, "role content tool_calls tool_call_id reasoning_content");
    const { role, content, tool_calls = [], tool_call_id } = message;
    if (role === "tool") {
      assert.equal(tool_call_id, open.shift(), "a tool message must answer a tool call");
      assert.equal(typeof content, "string");
      seen.results.push(content);
      continue;
    }
    assert.deepEqual(open, [], "each tool call must be followed by a tool message");
    assert(content || tool_calls.length > 0, "a message needs content or tool_calls");
    for (const call of tool_calls) assert.equal(JSON.parse(call.function.arguments)?.constructor, Object);
    open = tool_calls.map(({ id }) => id);
    if (role === "system") seen.system += content;
    for (const part of role !== "user" ? [] : typeof content === "string" ? [{ text: content }] : content) {
      if (part.image_url) seen.images.push(part.image_url.url.split(",")[1]);
      else seen.userTexts.push(part.text);
    }
  }
  assert.deepEqual(open, [], "each tool call must be followed by a tool message");
}

function anthropicEvents({ thinking, text, stop }: Answer, calls, tokens: number) {
  const usage = { input_tokens: tokens - 40, cache_read_input_tokens: 40, output_tokens: 1 };
  const message = { id: "msg_1", type: "message", role: "assistant", model: "m", content: [], usage };
  const events: object[] = [{ type: "message_start", message }, { type: "ping" }];
  let index = 0;
  const block = (content_block, deltas) => {
    events.push({ type: "content_block_start", index, content_block });
    events.push(...deltas.map((delta) => ({ type: "content_block_delta", index, delta })));
    events.push({ type: "content_block_stop", index: index++ });
  };
  if (thinking) {
    const signature = { type: "signature_delta", signature: `signed:${thinking}` };
    block({ type: "thinking", thinking: "" }, [{ type: "thinking_delta", thinking }, signature]);
  }
  if (text)
    block(
      { type: "text", text: "" },
      halves(text).map((part) => ({ type: "text_delta", text: part })),
    );
  for (const { id, name, json } of calls) {
    const deltas = halves(json).map((partial_json) => ({ type: "input_json_delta", partial_json }));
    block({ type: "tool_use", id, name, input: {} }, deltas);
  }
  const stop_reason = stop === "length" ? "max_tokens" : (stop ?? (calls.length > 0 ? "tool_use" : "end_turn"));
  const end = { type: "message_delta", delta: { stop_reason, stop_sequence: null }, usage: { output_tokens: 20 } };
  return { events, last: [end, { type: "message_stop" }] };
}

function openAiEvents({ thinking, text, stop }: Answer, calls, tokens: number) {
  const head = { id: "chatcmpl-1", object: "chat.completion.chunk", created: 1, model: "m" };
  const chunk = (delta, finish_reason: string | null = null) => ({
    ...head,
    choices: [{ index: 0, delta, finish_reason }],
  });
  const events = [
    chunk({ role: "assistant", content: "" }),
    ...(thinking ? [chunk({ reasoning_content: thinking })] : []),
    ...(text ? halves(text).map((content) => chunk({ content })) : []),
    ...calls.flatMap(({ id, name, json }, index) => [
      chunk({ tool_calls: [{ index, id, type: "function", function: { name, arguments: "" } }] }),
      ...halves(json).map((part) => chunk({ tool_calls: [{ index, function: { arguments: part } }] })),
    ]),
  ];
  const reason = stop === "refusal" ? "content_filter" : (stop ?? (calls.length > 0 ? "tool_calls" : "stop"));
  const usage = { prompt_tokens: tokens, completion_tokens: 20, total_tokens: tokens + 20 };
  return { events, last: [chunk({}, reason), { ...head, choices: [], usage }] };
}
