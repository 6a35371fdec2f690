import assert from "node:assert/strict";
import { addTool, type Body, type Dialect, halves, onlyKeys, type Seen } from "./dialect.js";

export const MISSING_SIGNATURE = "Function call is missing a thought_signature in functionCall parts.";
export const isSignature = (text: unknown, name: string) =>
  text === `signed:${name}` || text === "skip_thought_signature_validator";

const SCHEMA_KEYS =
  "type format title description nullable enum maxItems minItems properties required minProperties maxProperties minLength maxLength pattern example anyOf oneOf allOf propertyOrdering default items minimum maximum";

export const google: Dialect = {
  keyOf: (headers) => headers["x-goog-api-key"],
  errorBody: (code, message, reason) => ({
    error: { code, message, status: "INVALID_ARGUMENT", details: reason && [{ reason }] },
  }),
  overloadedEvent: { error: { code: 503, message: "Overloaded", status: "UNAVAILABLE" } },
  overflow: ({ inputTokens }, window) => ({
    message: `The input token count (${inputTokens}) exceeds the maximum number of tokens allowed (${window}).`,
  }),

  read(body, seen) {
    onlyKeys(body, "contents systemInstruction generationConfig tools toolConfig");
    const { thinkingLevel, thinkingBudget } = body.generationConfig?.thinkingConfig ?? {};
    assert(!(thinkingLevel && seen.model.includes("gemini-2")), "Thinking level is not supported for this model.");
    assert(!(thinkingBudget === 0 && seen.model.includes("-pro")), "Budget 0 is invalid.");
    seen.system = (body.systemInstruction?.parts ?? []).map(({ text }) => text).join("");
    for (const { name, parameters, parametersJsonSchema } of body.tools?.[0].functionDeclarations ?? []) {
      if (parameters) checkSchema(parameters);
      addTool(seen, name, parameters ?? parametersJsonSchema ?? { type: "object", properties: {} });
    }
    readContents(body, seen);
  },

  stream({ thinking, text, stop, cache }, calls, { body, model, inputTokens }) {
    const chunk = (parts, more = {}) => ({ candidates: [{ content: { role: "model", parts }, index: 0, ...more }] });
    const isShown = body.generationConfig?.thinkingConfig?.includeThoughts || !model.includes("gemini");
    // Of several calls at once, only the first is signed.
    const called = calls.map(({ name, json }, index) => ({
      functionCall: { name, args: parsed(json) },
      ...(index === 0 && { thoughtSignature: `signed:${name}` }),
    }));
    const events = [
      ...(thinking && isShown ? [chunk([{ text: thinking, thought: true }])] : []),
      ...(text ? halves(text).map((part) => chunk([{ text: part }])) : []),
      ...(called.length > 0 ? [chunk(called)] : []),
    ];
    const finishReason = { length: "MAX_TOKENS", refusal: "SAFETY" }[stop] ?? stop ?? "STOP";
    const usageMetadata = {
      promptTokenCount: inputTokens,
      cachedContentTokenCount: cache?.read,
      candidatesTokenCount: 15,
      thoughtsTokenCount: 5,
      totalTokenCount: inputTokens + 20,
    };
    return { events, last: [{ ...chunk([{ text: "" }], { finishReason }), usageMetadata }] };
  },
};

/** This protocol cannot carry arguments that are not JSON. */
function parsed(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return json;
  }
}

function checkSchema(schema: Body) {
  onlyKeys(schema, SCHEMA_KEYS, (key) => `Invalid JSON payload received. Unknown name "${key}": Cannot find field.`);
  const inner = [...Object.values(schema.properties ?? {}), ...(schema.anyOf ?? []), schema.items];
  inner.filter(Boolean).forEach(checkSchema);
}

function readContents({ contents }: Body, seen: Seen) {
  // Signatures are checked only from the user's latest words on.
  const turn = contents.findLastIndex(({ role, parts }) => role === "user" && parts.some(({ text }) => text));
  let open: string[] = [];
  for (const [at, { role, parts }] of contents.entries()) {
    assert(parts.length > 0, "contents.parts must not be empty.");
    const answered = parts.flatMap(({ functionResponse }) => functionResponse ?? []);
    assert.deepEqual(
      answered.map(({ name }) => name),
      open,
      "The function response parts must match the function call parts.",
    );
    seen.results.push(...answered.map(({ response }) => response.content));
    const calls = parts.filter(({ functionCall }) => functionCall);
    open = calls.map(({ functionCall }) => functionCall.name);
    if (calls.length > 0) {
      const [{ thoughtSignature }] = calls;
      assert(
        contents[at - 1]?.role === "user",
        "A function call turn must come after a user or a function response turn.",
      );
      assert(thoughtSignature || at < turn || !seen.model.includes("gemini-3"), MISSING_SIGNATURE);
      assert(!thoughtSignature || isSignature(thoughtSignature, open[0]), "Corrupted thought signature.");
    }
    for (const { text, inlineData } of role === "user" ? parts : []) {
      if (text) seen.userTexts.push(text);
      if (inlineData) seen.images.push(inlineData.data);
    }
  }
  assert(open.length === 0, "The function response parts must match the function call parts.");
}
