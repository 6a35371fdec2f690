import fc from "fast-check";
import { isTemplateError } from "../src/index.js";

export const SEEDED = { seed: 20260131, numRuns: 1000 };

/** The TemplateError that `work` throws. Anything else fails the test. */
export function errorFrom(work) {
  let result: unknown;
  try {
    result = work();
  } catch (error) {
    if (isTemplateError(error)) return error;
    throw error;
  }
  throw new Error(`Expected a TemplateError, but got ${JSON.stringify(result)}`);
}

const SYNTAX = [
  ..."\"'`\\/.:@?#&=%+;|<>()[]{}*_~!$- \t\r\n\0\u2028é😀a1e",
  ...["..", "%2e", "{{ 7*7 }}", "${HOME}", "&amp;", "true", "\\u0022", "\ud800", "\udc00"],
];

/** Any string, leaning towards the characters that mean something somewhere. */
export const anyText = fc.oneof(
  { weight: 3, arbitrary: fc.string({ unit: fc.constantFrom(...SYNTAX) }) },
  { weight: 1, arbitrary: fc.string({ unit: "binary" }) },
);

/** What UTF-8 makes of it: half a surrogate pair becomes U+FFFD. */
export const wellFormed = (text) => Buffer.from(text).toString();
