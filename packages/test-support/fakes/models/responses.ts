import assert from "node:assert/strict";
import { addTool, type Body, bearerOf, type Dialect, halves, onlyKeys, type Seen } from "./dialect.js";

const NO_REASONING = /^gpt-4/;

export const responses: Dialect = {
  keyOf: bearerOf,
  errorBody: (_, message, code) => ({
    error: { message, type: "invalid_request_error", param: null, code: code ?? null },
  }),
  overloadedEvent: {
    type: "error",
    sequence_number: 9,
    error: { type: "server_error", code: "server_error", message: "Overloaded" },
  },
  overflow: () => ({
    message: "Your input exceeds the context window of this model.",
    code: "context_length_exceeded",
  }),

  read(body, seen) {
    onlyKeys(body, "model input tools tool_choice stream store include reasoning max_output_tokens");
    assert(body.stream === true);
    if (NO_REASONING.test(body.model)) {
      assert(!body.include?.length, "Encrypted content is not supported with this model.");
      assert(!body.reasoning, "Unsupported parameter: 'reasoning.effort' is not supported with this model.");
    }
    for (const { name, parameters } of body.tools ?? []) addTool(seen, name, parameters);
    readInput(body, seen);
  },

  stream({ thinking, text, stop, cache }, calls, { body, inputTokens }) {
    const head = { id: "resp_1", created_at: 1, model: "m" };
    const events: object[] = [{ type: "response.created", response: head }];
    let output_index = 0;
    const add = (start, deltas, end) => {
      events.push({ type: "response.output_item.added", output_index, item: start });
      events.push(...deltas.map((delta) => ({ ...delta, item_id: start.id, output_index })));
      events.push({ type: "response.output_item.done", output_index: output_index++, item: { ...start, ...end } });
    };
    // An item's id says here whether reasoning came before it.
    const turn = `${body.input.length}${thinking ? "r" : ""}`;
    if (thinking) {
      const isShown = body.reasoning?.summary || !body.model.startsWith("gpt-");
      const summary = [
        { type: "response.reasoning_summary_part.added", summary_index: 0 },
        { type: "response.reasoning_summary_text.delta", summary_index: 0, delta: thinking },
        { type: "response.reasoning_summary_part.done", summary_index: 0 },
      ];
      const sealed = body.include?.includes("reasoning.encrypted_content")
        ? { encrypted_content: `sealed:rs_${turn}` }
        : {};
      add({ type: "reasoning", id: `rs_${turn}` }, isShown ? summary : [], sealed);
    }
    if (text)
      add(
        { type: "message", id: `msg_${turn}` },
        halves(text).map((delta) => ({ type: "response.output_text.delta", delta })),
        {},
      );
    for (const { number, name, json } of calls) {
      const start = {
        type: "function_call",
        id: `fc_${number}_${turn}`,
        call_id: `call_${number}`,
        name,
        arguments: "",
      };
      const deltas = halves(json).map((delta) => ({ type: "response.function_call_arguments.delta", delta }));
      add(start, deltas, { arguments: json, status: "completed" });
    }
    const input_tokens_details = { cached_tokens: cache?.read ?? 0, cache_write_tokens: cache?.write ?? 0 };
    const usage = { input_tokens: inputTokens, input_tokens_details, output_tokens: 20 };
    const reason = { length: "max_output_tokens", refusal: "content_filter" }[stop] ?? stop;
    const response = { ...head, usage, incomplete_details: reason ? { reason } : null };
    return { events, last: [{ type: reason ? "response.incomplete" : "response.completed", response }] };
  },
};

function readInput({ input }: Body, seen: Seen) {
  const open = new Set<string>();
  const ids = new Set(input.map(({ id }) => id));
  for (const [at, item] of input.entries()) {
    const { type, id = "", role, content } = item;
    const isStored = type === "item_reference" || (type === "reasoning" && !item.encrypted_content);
    assert(!isStored, `Item with id '${id}' not found. Items are not persisted when \`store\` is set to false.`);
    const needed = id.match(/_(\d+r)$/)?.[1];
    assert(!needed || ids.has(`rs_${needed}`), `Item '${id}' was provided without its required 'reasoning' item.`);
    if (type === "reasoning") {
      assert(item.encrypted_content === `sealed:${id}`, `The encrypted content for item ${id} could not be verified.`);
      const next = input[at + 1];
      assert(
        next?.role === "assistant" || next?.type === "function_call",
        `Item '${id}' was provided without its required following item.`,
      );
    }
    if (type === "function_call") open.add(item.call_id);
    if (type === "function_call_output") {
      assert(open.delete(item.call_id), `No tool call found for function call output with call_id ${item.call_id}.`);
      seen.results.push(item.output);
    }
    if (role === "system" || role === "developer") seen.system += content;
    for (const part of role === "user" ? content : []) {
      if (part.image_url) seen.images.push(part.image_url.split(",")[1]);
      else seen.userTexts.push(part.text);
    }
  }
  assert(open.size === 0, `No tool output found for function call ${[...open][0]}.`);
}
