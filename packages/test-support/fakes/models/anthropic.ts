import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { addTool, type Body, type Dialect, halves, onlyKeys, type Seen } from "./dialect.js";

const BUDGET_ONLY = /claude-[a-z]+-4[-.][015]\b/;
/** These also leave out the text of their thinking unless it is asked for. */
const ADAPTIVE_ONLY = /claude-[a-z]+-(4-[7-9]|5)/;
const BINDS_THINKING = /claude-[a-z]+-5-[1-9]/;

export const anthropic: Dialect = {
  keyOf: (headers) => headers["x-api-key"],
  errorBody: (status, message) => ({
    type: "error",
    error: { type: status === 429 ? "rate_limit_error" : "api_error", message },
  }),
  overloadedEvent: { type: "error", error: { type: "overloaded_error", message: "Overloaded" } },
  overflow: ({ inputTokens }, window) => ({ message: `prompt is too long: ${inputTokens} tokens > ${window} maximum` }),

  read(body, seen, headers) {
    onlyKeys(body, "model max_tokens system messages tools tool_choice stream thinking output_config");
    assert(body.stream === true && Number.isInteger(body.max_tokens));
    const { type, budget_tokens: budget, block_binding: binding } = body.thinking ?? {};
    assert(budget === undefined || (budget >= 1024 && budget < body.max_tokens), "budget_tokens is out of range");
    assert(!(type === "adaptive" && BUDGET_ONLY.test(body.model)), "adaptive thinking is not supported on this model");
    assert(
      !(type === "enabled" && ADAPTIVE_ONLY.test(body.model)),
      "thinking.type.enabled is not supported for this model",
    );
    const mayBind = headers["anthropic-beta"]?.includes("thinking-binding-controls") && type !== "between_tools";
    assert(!binding || mayBind, "block_binding: extra inputs are not permitted");
    assert(JSON.stringify(body).split('"cache_control"').length <= 5, "at most 4 blocks may have cache_control");
    seen.system = (body.system ?? []).map(({ text }) => text).join("");
    for (const { name, input_schema } of body.tools ?? []) addTool(seen, name, input_schema);
    readMessages(body, seen);
  },

  stream({ thinking, text, stop, cache }, calls, { body, inputTokens }) {
    const { read = 0, write = 0 } = cache ?? { read: 40 };
    const usage = {
      input_tokens: inputTokens - read - write,
      cache_read_input_tokens: read,
      cache_creation_input_tokens: write,
      output_tokens: 1,
    };
    const message = { id: "msg_1", type: "message", role: "assistant", model: "m", content: [], usage };
    const events: object[] = [{ type: "message_start", message }, { type: "ping" }];
    let index = 0;
    const block = (content_block, deltas) => {
      events.push({ type: "content_block_start", index, content_block });
      events.push(...deltas.map((delta) => ({ type: "content_block_delta", index, delta })));
      events.push({ type: "content_block_stop", index: index++ });
    };
    if (thinking) {
      const shown = ADAPTIVE_ONLY.test(body.model) && body.thinking?.display !== "summarized" ? "" : thinking;
      const signature = {
        type: "signature_delta",
        signature: `signed:${shown}${bindingOf(body, body.messages.length)}`,
      };
      block({ type: "thinking", thinking: "" }, [{ type: "thinking_delta", thinking: shown }, signature]);
    }
    if (text)
      block(
        { type: "text", text: "" },
        halves(text).map((part) => ({ type: "text_delta", text: part })),
      );
    for (const { number, name, json } of calls) {
      const deltas = halves(json).map((partial_json) => ({ type: "input_json_delta", partial_json }));
      block({ type: "tool_use", id: `toolu_${number}`, name, input: {} }, deltas);
    }
    const stop_reason = stop === "length" ? "max_tokens" : (stop ?? (calls.length > 0 ? "tool_use" : "end_turn"));
    const end = { type: "message_delta", delta: { stop_reason, stop_sequence: null }, usage: { output_tokens: 20 } };
    return { events, last: [end, { type: "message_stop" }] };
  },
};

function readMessages(body: Body, seen: Seen) {
  assert(body.messages[0].role === "user" && body.messages.at(-1).role === "user", "the user must begin and end");
  let open: string[] = [];
  for (const [at, { role, content }] of body.messages.entries()) {
    assert(content.length > 0, "messages must have content");
    const answered = content.slice(0, open.length).map((block) => block.tool_use_id);
    assert.deepEqual(answered, open, "each tool_use needs a tool_result at the start of the next message");
    assert.equal(content.filter(({ type }) => type === "tool_result").length, open.length, "unexpected tool_result");
    open = [];
    for (const block of content) {
      if (block.type === "text") assert(block.text.trim(), "text blocks must not be blank");
      if (block.type === "text" && role === "user") seen.userTexts.push(block.text);
      if (block.type === "thinking") checkThinking(block, body, at);
      if (block.type === "image") seen.images.push(block.source.data);
      if (block.type === "tool_result") seen.results.push(block.content);
      if (block.type !== "tool_use") continue;
      assert(/^[\w-]+$/.test(block.id), "tool_use.id has characters that are not allowed");
      assert.equal(block.input?.constructor, Object, "tool_use.input must be an object");
      open.push(block.id);
    }
  }
}

function checkThinking({ thinking, signature }: Body, body: Body, at: number) {
  const invalid = "Invalid `signature` in `thinking` block.";
  assert(signature?.replace(/ after \w{64}$/, "") === `signed:${thinking}`, invalid);
  if (body.thinking?.block_binding?.prefix_mismatch_behavior === "drop_block") return;
  assert(signature.endsWith(bindingOf(body, at)), `${invalid} The block is bound to a different conversation.`);
}

/** Newer models sign all that came before the thinking too. */
function bindingOf({ model, system, tools, messages }: Body, at: number): string {
  if (!BINDS_THINKING.test(model)) return "";
  const before = JSON.stringify([system, tools, messages.slice(0, at)], (key, value) =>
    key === "cache_control" ? undefined : value,
  );
  return ` after ${createHash("sha256").update(before).digest("hex")}`;
}
