import { scanObject } from "./scan-object.js";

/** A key's value as JSON text. */
type Member = readonly [key: string, value: string];

const VERDICT_KEYS: readonly string[] = ["confidence", "proceed"];
/** As it stands in an object that is broken, or that Python or JavaScript would write. */
const LOOSE_MEMBER =
  /(?:["']|[{,]\s{0,80})(confidence|proceed)["']?\s{0,80}:\s{0,80}["']?(\d*\.\d+|\d+|false|no|off)\b/gi;

/**
 * What the answer says that is safer than its reply, in words. Nothing shows which of two verdicts the agent meant, so
 * the reply counts only if no other is lower or would stop the run.
 */
export function findConflict(texts: readonly string[], reply: Readonly<Record<string, unknown>>): string | undefined {
  const confidence = readConfidence(reply.confidence);
  for (const [key, value] of texts.flatMap(verdictsIn)) {
    if (key === "confidence" && readConfidence(value) < confidence)
      return `a confidence of both ${readConfidence(value)} and ${confidence}`;
    if (key === "proceed" && saysNo(value) && !saysNo(reply.proceed))
      return '"proceed": false, and also a reply that goes on';
  }
  return undefined;
}

/** A key that a complete object gives twice, with different values. Those of the verdict are weighed instead. */
export function findRepeatedKey(object: string): string | undefined {
  const seen = new Map<string, string>();
  for (const [key, value] of membersOf(object, 0).members) {
    if ((seen.get(key) ?? value) !== value && !VERDICT_KEYS.includes(key)) return key;
    seen.set(key, value);
  }
  return undefined;
}

/** An object inside a complete one is data, such as another system's verdict, and is passed over. */
function verdictsIn(text: string): Member[] {
  const found: Member[] = [];
  let read = 0;
  const readLoosely = (end: number): void => {
    for (const [, key = "", value = ""] of text.slice(read, end).matchAll(LOOSE_MEMBER))
      found.push([key.toLowerCase(), value]);
  };
  for (let start = text.indexOf("{"); start !== -1; ) {
    const { end, isComplete, members } = membersOf(text, start);
    if (isComplete) {
      readLoosely(start);
      for (const member of members) if (VERDICT_KEYS.includes(member[0])) found.push(member);
      read = end;
    }
    start = text.indexOf("{", end);
  }
  readLoosely(text.length);
  return found;
}

function membersOf(text: string, start: number): { end: number; isComplete: boolean; members: Member[] } {
  const members: Member[] = [];
  const { end, unclosed } = scanObject(text, start, (key, value) => members.push([JSON.parse(key), value]));
  return { end, isComplete: unclosed === 0, members };
}

/** NaN, which is lower than nothing, for a placeholder such as "<0 to 1>". */
function readConfidence(value: unknown): number {
  return Number(unquoted(value) || Number.NaN);
}

function saysNo(value: unknown): boolean {
  return /^(false|no|off)$/i.test(unquoted(value));
}

function unquoted(value: unknown): string {
  return typeof value === "object" ? "" : String(value).replace(/^"|"$/g, "").trim();
}
