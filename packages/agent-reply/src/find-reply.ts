import { parseLossless } from "@stepgate/json-fields";
import { scanObject } from "./scan-object.js";

export type Finding =
  | { readonly kind: "reply"; readonly value: Record<string, unknown>; readonly json: string }
  /** `at` is where the text stops being JSON. */
  | { readonly kind: "cut_off" | "malformed"; readonly at: number }
  | { readonly kind: "none" };

/** Something that began as an object and then broke JSON's grammar. */
interface BrokenObject {
  /** Where it broke. */
  readonly at: number;
  unclosed: number;
  /** Whether it states a confidence, and so was meant as the reply. */
  isAttempt: boolean;
  /** Whether a line has ended since it broke. */
  leftLine: boolean;
  /** Whether a reply has followed, which turns out to be a part of it if it ever closes. */
  hasInner: boolean;
}

// A placeholder such as `"confidence": <number>` describes a reply, and is no attempt at one.
const STATED_CONFIDENCE = /\bconfidence["']?\s{0,80}:\s{0,80}["']?[-+]?(?:\.?\d|NaN|Infinity)/;
const LOOSE_START = /\{\s*(?:(?:'\w+'|confidence|summary)\s*:|"confidence"|"\w*(?:\r?\n|"?\s*```))/y;
const VALUE_POSITION = /(?:["']\s*:|\[|[\]}"\d]\s*,)\s*$/;
const LOOK_BEHIND = 200;

/**
 * Finds the last complete JSON object that has a `confidence`, in linear time. A later object that is cut off, or that
 * states a confidence and is not valid JSON, hides it: the agent's last word must never lose to its draft.
 */
export function findReply(text: string): Finding {
  const marks = /[{}\n]/g;
  let found: Finding = { kind: "none" };
  let broken: BrokenObject | undefined;
  let anyBroken = false;
  let read = 0;

  for (let mark = marks.exec(text); mark; mark = marks.exec(text)) {
    const start = mark.index;
    if (broken) broken.isAttempt ||= STATED_CONFIDENCE.test(text.slice(read, start));
    read = start + 1;

    if (mark[0] === "\n") {
      if (broken) broken.leftLine = true;
    } else if (mark[0] === "}") {
      if (broken && --broken.unclosed === 0) {
        if (broken.isAttempt || broken.hasInner) found = { kind: "malformed", at: broken.at };
        broken = undefined;
      }
    } else {
      const { end, unclosed, hasMember } = scanObject(text, start);
      if (unclosed === 0) {
        const json = text.slice(start, end);
        const value = (hasMember ? parseLossless(json) : {}) as Record<string, unknown>;
        if (Object.hasOwn(value, "confidence") && !(anyBroken && isPartOfBroken(text, start, broken))) {
          found = { kind: "reply", value, json };
          if (broken) broken.hasInner = true;
        }
        read = end;
      } else if (end === text.length) {
        return isStrayBrace(text, start) ? settle(found, broken) : { kind: "cut_off", at: end };
      } else if (hasMember || startsLoosely(text, start)) {
        const isAttempt = STATED_CONFIDENCE.test(text.slice(start, end + 20));
        if (broken && !broken.hasInner) {
          broken.unclosed += unclosed;
          broken.isAttempt ||= isAttempt;
        } else {
          broken = { at: end, unclosed, isAttempt, leftLine: false, hasInner: false };
        }
        anyBroken = true;
        read = end;
      } else if (broken) {
        broken.unclosed++;
      }
    }
    marks.lastIndex = read;
  }
  return settle(found, broken);
}

/** An object that never closes is cut off, unless the agent left it and gave a whole reply afterwards. */
function settle(found: Finding, broken: BrokenObject | undefined): Finding {
  return broken && !broken.hasInner ? { kind: "cut_off", at: broken.at } : found;
}

/** Past a break, quotes and braces cannot be trusted to pair up, so nesting is judged by what comes just before. */
function isPartOfBroken(text: string, start: number, broken: BrokenObject | undefined): boolean {
  if (broken?.isAttempt && !broken.leftLine) return true;
  return VALUE_POSITION.test(before(text, start));
}

/** A `{` that ends a line of prose, rather than standing where a reply would begin. */
function isStrayBrace(text: string, start: number): boolean {
  return text.slice(start + 1).trim() === "" && /[^\s:][ \t]*$/.test(before(text, start));
}

/** Whether it begins as Python or JavaScript would write a reply, or breaks off at its first key. */
function startsLoosely(text: string, start: number): boolean {
  LOOSE_START.lastIndex = start;
  return LOOSE_START.test(text);
}

function before(text: string, position: number): string {
  return text.slice(Math.max(0, position - LOOK_BEHIND), position);
}
