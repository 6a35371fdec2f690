import { checkOutput, DEFAULT_DATA_LIMITS } from "@stepgate/core/host";
import { parseLossless } from "@stepgate/json-fields";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { readAgentReply } from "../src/index.js";
import { scanObject } from "../src/scan-object.js";

const REPLY = '{"confidence": 0.4, "summary": "final"}';
const DRAFT = '{"confidence": 0.99, "summary": "draft"}';
const SEEDED = { seed: 20_260_411, numRuns: 500 };

function failure(written) {
  try {
    return { accepted: checkOutput(readAgentReply(written), DEFAULT_DATA_LIMITS) };
  } catch (error) {
    return error;
  }
}

describe("finding the reply", () => {
  it.each([
    ["alone", REPLY],
    ["in a fence", `Done.\n\`\`\`json\n${REPLY}\n\`\`\`\nAnything else?`],
    ["after a draft", `${DRAFT} On second thoughts: ${REPLY}`],
    ["before other JSON", `${REPLY} The log line was {"level": "error"}`],
    ["before JSON with a nested confidence", `${REPLY} The classifier said {"result": ${DRAFT}}`],
    ["among braces", `Use {service} or {{ x }} and { ${REPLY} } } or {`],
    ["in doubled braces", `{${REPLY}}`],
    ["after an unpaired quote", `It printed {" and then ${REPLY}`],
    ["after an unfinished log line", `It printed {"a": 1 and stopped. ${REPLY}`],
    ["after an abandoned attempt", `{"confidence": 0.99, "summary": "dra\nLet me start again.\n${REPLY}`],
    ["after a malformed attempt", `{"confidence": 0.99, "summary": "draft",} Sorry: ${REPLY}`],
    ["between descriptions of the format", `{"confidence": <n>} ${REPLY} as in {"confidence": <n>, ...}`],
    ["before code", `${REPLY}\nif (x) { retry({ times: 3 }); }\nup{job="api"}`],
    ["in the last text that has one", [DRAFT, REPLY, "Goodbye."]],
    ["after an earlier text that was cut off", ['{"confidence": 0.9, "su', REPLY]],
  ])("%s", (_, written) => {
    expect(readAgentReply(written)).toMatchObject({ confidence: 0.4, summary: "final" });
  });

  it.each([
    ["reply_cut_off", `{"confidence": 0.1, "details": ${DRAFT}, "summary": "No, beca`],
    ["reply_cut_off", `{"details": ${DRAFT}`],
    ["reply_cut_off", `${DRAFT}\n\`\`\`json\n{"summary": "No, beca\n\`\`\``],
    ["reply_cut_off", `${DRAFT}\n{"confidence": 0.`],
    ["reply_cut_off", `${DRAFT} Final: {`],
    ["reply_cut_off", `{"summary": "two\nlines", "checks": [\n${DRAFT},\n${DRAFT}`],
    ["reply_cut_off", `{"confidence": 0.1, "summary": "the "log" said ${DRAFT} and`],
    ["reply_cut_off", [DRAFT, '{"confidence": 0.1, "summ']],
    ["reply_malformed", `${DRAFT} {"confidence": 0.1, "summary": "no",}`],
    ["reply_malformed", `${DRAFT} {"summary": "a "quoted" word", "confidence": 0.1}`],
    ["reply_malformed", `${DRAFT} {'confidence': 0.1, 'summary': 'no'}`],
    ["reply_malformed", `${DRAFT} {confidence: 0.1, summary: "no"}`],
    ["reply_malformed", `{"confidence": 0.1, "summary": "the log said ${DRAFT} twice"}`],
    ["reply_malformed", `{"summary": "the log said\n${DRAFT}\ntwice", "confidence": 0.1}`],
    ["reply_malformed", `{"confidence": 0.1, oops, "a": "}", "details": ${DRAFT}}`],
    ["reply_missing", `{"result": ${DRAFT}}`],
    ["reply_missing", "I could not decide."],
    ["reply_missing", []],
  ])("refuses with %s, and keeps the text: %s", (code, written) => {
    const text = [written].flat().join("\n\n");
    expect(failure(written)).toMatchObject({ code, kind: "retryable", rawResponse: { text } });
  });

  it.each(["85", '"NaN"', "NaN", "true"])("fails on confidence %s and shows it", (value) => {
    const text = `${DRAFT} {"confidence": ${value}, "summary": "x"}`;
    const error = failure(text);
    expect(error.message).toContain(value);
    expect(error.rawResponse).toEqual({ text });
  });

  // Quadratic work on any of these would take hours.
  it.each(["{", '{"', '{"a":', '{"a":[', '{"a":"{', '{"a":1 ', "{ \n", "{'a':", '{"a":x{}', `{"a":x ${DRAFT}`, "\\"])(
    "gets through a megabyte of %j",
    (unit) => {
      const text = `${unit.repeat(1_000_000 / unit.length)}\nIn short.\n${REPLY}`;
      expect(readAgentReply(text).summary).toBe("final");
    },
  );
});

describe("the output", () => {
  it("takes the contract's keys, and leaves all others as data", () => {
    const known = { confidence: 1, summary: "s", next_step_context: "n", proceed: false, proceed_reason: "r" };
    const more = { reasoning: { supports: "x" }, artifacts: { report: "long" } };
    const data = { model: "m", raw_response: "r", fields: { proceed: true }, veto: "v", usage: { input_tokens: 1 } };
    const text = JSON.stringify({ ...known, ...more, ...data });
    expect(readAgentReply(text, { run_id: "7" })).toStrictEqual({
      ...known,
      ...more,
      fields: data,
      raw_response: { run_id: "7", text },
    });
  });

  it("keeps __proto__ as a plain key", () => {
    const output = readAgentReply('{"confidence": 1, "summary": "s", "__proto__": {"proceed": false}}');
    expect(Object.keys(output.fields)).toEqual(["__proto__"]);
    expect([output.proceed, output.fields.proceed]).toEqual([undefined, undefined]);
  });
});

describe("properties", () => {
  const pieces = (...units) => fc.array(fc.constantFrom(...units), { maxLength: 12 }).map((list) => list.join(""));
  const awkward = pieces("{", "}", '"', "\\", "\n", "```", " ", "é", DRAFT);
  const prose = pieces("{ x", "}", "{{ y }}", "```json\n", "\n", ' say "hi" ', "[", "{}", '{"a": 1}', "word");
  const reply = fc
    .tuple(
      fc.record({
        before: fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.constant([JSON.parse(DRAFT)])),
        confidence: fc.double({ min: 0, max: 0.99, noNaN: true }),
        summary: awkward,
        after: fc.constant(JSON.parse(DRAFT)),
      }),
      fc.constantFrom(0, 2),
    )
    .map(([value, indent]) => JSON.stringify(value, null, indent));

  it("finds any reply in any prose", () => {
    const property = fc.property(prose, reply, prose, (start, json, end) => {
      const { confidence, summary, ...fields } = parseLossless(json);
      expect(readAgentReply(`${DRAFT}${start}${json}${end}`)).toMatchObject({ confidence, summary, fields });
    });
    fc.assert(property, SEEDED);
  });

  it("refuses a reply wherever it is cut", () => {
    const property = fc.property(prose, reply, fc.nat(), fc.constantFrom("", "\n", "\n```"), (start, json, n, end) => {
      const cut = json.slice(0, 1 + (n % (json.length - 1)));
      fc.pre(end === "" || cut.includes('"'));
      expect(failure(`${DRAFT}${start}\n${cut}${end}`).code).toBe("reply_cut_off");
    });
    fc.assert(property, { ...SEEDED, numRuns: 3000 });
  });

  it("calls an object complete exactly when JSON.parse does", () => {
    const junk = fc.constantFrom("", ...'{}[],:"\\0-.eu \n\t');
    const property = fc.property(fc.json({ maxDepth: 3 }), fc.nat(), junk, fc.nat(1), (json, n, insert, drop) => {
      const at = n % json.length;
      const text = `{"a":${json.slice(0, at)}${insert}${json.slice(at + drop)}}`;
      const { end, unclosed } = scanObject(text, 0);
      if (unclosed === 0) expect(() => JSON.parse(text.slice(0, end))).not.toThrow();
      else expect(() => JSON.parse(text)).toThrow();
    });
    fc.assert(property, { ...SEEDED, numRuns: 3000 });
  });
});
