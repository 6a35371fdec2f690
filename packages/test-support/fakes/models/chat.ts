import assert from "node:assert/strict";
import { addTool, type Body, bearerOf, type Dialect, halves, onlyKeys, type Seen } from "./dialect.js";
import { FLAVOURS, type Flavour, type FlavourName } from "./flavours.js";

export function chat(name: FlavourName): Dialect {
  const flavour: Flavour = FLAVOURS[name];
  return {
    keyOf: bearerOf,
    errorBody: flavour.errorBody ?? ((_, message, code) => ({ error: { type: "api_error", message, code } })),
    overloadedEvent: { error: { type: "overloaded_error", message: "Overloaded" } },
    overflow:
      flavour.overflow ??
      (({ inputTokens }, window) => ({
        message: `This model's maximum context length is ${window} tokens. However, your messages resulted in ${inputTokens} tokens.`,
      })),

    read(body, seen) {
      onlyKeys(
        body,
        "model max_tokens max_completion_tokens messages tools tool_choice stream stream_options reasoning_effort",
      );
      assert(body.stream === true && body.stream_options.include_usage === true);
      assert(body.tools?.length !== 0, "tools must not be empty");
      for (const tool of body.tools ?? []) addTool(seen, tool.function.name, tool.function.parameters);
      readMessages(body, seen, flavour);
      flavour.check?.(body);
    },

    stream({ thinking, text, stop, cache }, calls, { inputTokens }) {
      const head = { id: "chatcmpl-1", object: "chat.completion.chunk", created: 1, model: "m", ...flavour.head };
      const chunk = (delta, finish_reason: string | null = null) => ({
        ...head,
        choices: [{ index: 0, delta, finish_reason }],
      });
      const events = [
        chunk({ role: "assistant", content: "" }),
        ...flavour.thinking(thinking ?? "", calls).map((delta) => chunk(delta)),
        ...(text ? halves(text).map((content) => chunk({ content })) : []),
        ...calls.flatMap(({ number, name, json }, index) => {
          // Some servers give ids that Anthropic refuses.
          const call = { index, id: `functions.call:${number}`, type: "function", function: { name, arguments: "" } };
          return [
            chunk({ tool_calls: [{ ...call, ...(index === 0 && flavour.firstCall?.(name)) }] }),
            ...halves(json).map((part) => chunk({ tool_calls: [{ index, function: { arguments: part } }] })),
          ];
        }),
      ];
      const reason = stop === "refusal" ? "content_filter" : (stop ?? (calls.length > 0 ? "tool_calls" : "stop"));
      const prompt_tokens_details = cache && { cached_tokens: cache.read, cache_write_tokens: cache.write };
      const usage = {
        prompt_tokens: inputTokens,
        completion_tokens: 20,
        total_tokens: inputTokens + 20,
        prompt_tokens_details,
      };
      return { events, last: [chunk({}, reason), { ...head, choices: [], usage }, "[DONE]"] };
    },
  };
}

function readMessages(body: Body, seen: Seen, { messageKeys = "", callKeys = "" }: Flavour) {
  const unsupported = (key) => `property '${key}' is unsupported`;
  let open: string[] = [];
  for (const message of body.messages) {
    onlyKeys(message, `role content tool_calls tool_call_id ${messageKeys}`, unsupported);
    const { role, content, tool_calls = [], tool_call_id } = message;
    if (role === "tool") {
      assert.equal(tool_call_id, open.shift(), "a tool message must answer a tool call");
      assert.equal(typeof content, "string");
      seen.results.push(content);
      continue;
    }
    assert.deepEqual(open, [], "each tool call must be followed by a tool message");
    assert(content || tool_calls.length > 0, "a message needs content or tool_calls");
    for (const call of tool_calls) {
      onlyKeys(call, `id type function ${callKeys}`, unsupported);
      assert.equal(JSON.parse(call.function.arguments)?.constructor, Object);
    }
    open = tool_calls.map(({ id }) => id);
    if (role === "system") seen.system += content;
    for (const part of role !== "user" ? [] : typeof content === "string" ? [{ text: content }] : content) {
      if (part.image_url) seen.images.push(part.image_url.url.split(",")[1]);
      else seen.userTexts.push(part.text);
    }
  }
  assert.deepEqual(open, [], "each tool call must be followed by a tool message");
}
