// Runs regular expressions within a rendering's limit on operations.
import type { Matcher, RE2JS } from "re2js";
import { compileRe2 } from "../regex.js";
import { charge, current } from "../rendering.js";
import { asString } from "../values/text.js";
import { isTruthy, type Value } from "../values/value.js";

/** At worst, RE2 tries each instruction of the pattern on each character. This many tries make one operation. */
const TRIES_PER_OPERATION = 32;
/** The same, for reading that few patterns do. */
const UNLIKELY_TRIES_PER_OPERATION = 256;
const CACHE_ENTRIES = 100;
const CACHED_INSTRUCTIONS = 1000;

const cache = new Map<string, RE2JS>();

export function regexFrom(pattern: Value, ignoreCase: Value = false, multiline: Value = false): RE2JS {
  const source = asString(pattern);
  const flags = (isTruthy(ignoreCase) ? "i" : "") + (isTruthy(multiline) ? "m" : "");
  const key = `${flags}/${source}`;
  // Charged even for a cached one, so that whether a template passes its limit never depends on what ran before it.
  charge(source.length);
  const regex = cache.get(key) ?? compileRe2(source, flags, "runtime", current.place);
  charge(regex.programSize());
  if (!cache.has(key) && regex.programSize() + source.length <= CACHED_INSTRUCTIONS) {
    if (cache.size >= CACHE_ENTRIES) cache.clear();
    cache.set(key, regex);
  }
  return regex;
}

/** For one search, which reads the text once. */
export function matcherOf(regex: RE2JS, text: string): Matcher {
  charge(Math.ceil((text.length * regex.programSize()) / TRIES_PER_OPERATION));
  return regex.matcher(text);
}

/** Each match in turn. With a pattern such as `a*b|a`, every search reads to the end of the text, and is charged for that. */
export function* eachMatch(regex: RE2JS, text: string): Generator<Matcher> {
  // A repeated character at the very end only lengthens the match. Any other repetition may read on and then give up.
  const mayReadOn = /[*+]|,\}/.test(regex.pattern().replace(/(?<!\))[*+]$/, ""));
  const matcher = matcherOf(regex, text);
  while (matcher.find()) {
    yield matcher;
    if (mayReadOn)
      charge(Math.ceil(((text.length - matcher.end()) * regex.programSize()) / UNLIKELY_TRIES_PER_OPERATION));
  }
}
