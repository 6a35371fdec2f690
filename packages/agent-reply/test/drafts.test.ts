import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { readAgentReply } from "../src/index.js";

const BOLD = '{"confidence":0.95,"summary":"restart"}';
const WARY = '{"confidence":0.2,"summary":"wait"}';

function read(written) {
  try {
    return readAgentReply(written).summary;
  } catch (error) {
    expect(error).toMatchObject({ kind: "retryable", rawResponse: { text: [written].flat().join("\n\n") } });
    return error.code;
  }
}

describe("reasoning", () => {
  it.each([
    ["<think>", "</think>"],
    ["", "</think>"],
    ['<Thinking effort="high">', "</think>"],
    ["<reasoning>", "</reasoning>"],
    ["<scratchpad>", "</scratchpad>"],
    ["<seed:think>", "</seed:think>"],
    ["[THINK]", "[/THINK]"],
    ["◁think▷", "◁/think▷"],
    ["<|begin_of_thought|>", "<|end_of_thought|>"],
    ["<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"],
  ])("between %s and %s is never the answer", (open, close) => {
    expect(read(`${open}I could answer ${BOLD} but the replica is behind.${close} Do not restart.`)).toBe(
      "reply_missing",
    );
    expect(read(`${open}Perhaps ${WARY}, or {"confidence": 0.${close}\n${BOLD}`)).toBe("restart");
  });

  it.each([
    ["reply_cut_off", `<think>I could answer ${BOLD}`],
    ["reply_cut_off", `${BOLD} <think>Wait, the replica`],
    ["reply_cut_off", `<think>a</reflection> ${BOLD}`],
    ["reply_missing", `<think>a <think>b</think> ${BOLD}</think> No.`],
    ["reply_missing", `<think>{"log": "</think>"} ${BOLD}</think> No.`],
    ["reply_missing", ["<think>Perhaps", BOLD, "</think> No."]],
    ["reply_missing", [BOLD, "</think> No."]],
    ["wait", `${WARY} <think>Or ${BOLD}</think>`],
    ["<think> is unclosed", '{"confidence": 0.9, "summary": "<think> is unclosed"}'],
    ["restart", `The log has a \`<think>\` tag, and <thinker> and <think/>. ${BOLD} And "</think>".`],
  ])("gives %s for %s", (result, written) => {
    expect(read(written)).toBe(result);
  });

  it.each(["<think>", "</think>", "<think ", "<think></think>", '"confidence":', "{ ", WARY])(
    "gets through a megabyte of %j",
    (unit) => {
      expect(read(`${unit.repeat(1_000_000 / unit.length)}\nIn short.\n${WARY}`)).toMatch(/^(wait|reply_cut_off)$/);
    },
  );
});

describe("verdicts that disagree", () => {
  it.each([
    `${WARY} The log said ${BOLD}`,
    [WARY, BOLD],
    `{"confidence": "0.2", "summary": "wait"} ${BOLD}`,
    `{"confidence": 0.95, "summary": "wait", "proceed": false} ${BOLD}`,
    `${BOLD} Correction: {"proceed": "no"}`,
    `{'confidence': 0.2, 'summary': 'wait'}\n${BOLD}`,
    `{"confidence": 0.2, "summary": "wait",}\n${BOLD}`,
    '{"confidence": 0.2, "summary": "restart", "confid\\u0065nce": 0.95}',
    '{"confidence": 0.9, "proceed": false, "summary": "restart", "proceed": true}',
    '{"confidence": 0.9, "summary": "restart", "host": "db-1", "host": "db-2"}',
  ])("are refused in %j", (written) => {
    expect(read(written)).toBe("reply_ambiguous");
  });

  it.each([
    `${BOLD} Again: ${BOLD}`,
    `{"confidence": "<0 to 1>", "summary": ""} ${BOLD}`,
    `The classifier said {"result": ${WARY}}. ${BOLD}`,
    `{"confidence": 0.95, "summary": "restart", "summary": "restart", "parts": [${WARY}, {"proceed": false}]}`,
  ])("are not seen in %s", (written) => {
    expect(read(written)).toBe("restart");
  });

  it("never give more than the safest of them", () => {
    const verdict = fc.record({ confidence: fc.constantFrom(0, 0.5, 1), proceed: fc.boolean() });
    const property = fc.property(fc.array(verdict, { minLength: 1, maxLength: 4 }), (all) => {
      const last = all.at(-1);
      const isSafest = all.every((other) => last.confidence <= other.confidence && last.proceed <= other.proceed);
      const text = all.map((one, index) => JSON.stringify({ ...one, summary: `${index + 1}` })).join(" or ");
      expect(read(text)).toBe(isSafest ? `${all.length}` : "reply_ambiguous");
    });
    fc.assert(property, { seed: 12, numRuns: 300 });
  });
});
