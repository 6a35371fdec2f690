import { userInfo } from "node:os";
import { fitsHostList, fitsPatterns } from "../patterns.js";
import { type Directive, wordsOf } from "./directives.js";
import type { Names } from "./tokens.js";

/** A condition that cannot be decided here, such as one that needs a command to be run. */
export interface Undecided {
  readonly criterion: string;
  readonly place: string;
}

/** Whether the lines of a block apply. */
export type Verdict = boolean | Undecided;

export function both(first: Verdict, second: Verdict): Verdict {
  return first === true || second === false ? second : first;
}

export interface MatchResult {
  readonly verdict: Verdict;
  /** `Match final` has the config read a second time, whether or not the block applies. */
  readonly wantsFinalPass: boolean;
}

export function evaluateMatch(directive: Directive, names: Names, isFinalPass: boolean): MatchResult {
  const words = wordsOf(directive);
  let verdict: Verdict = true;
  let wantsFinalPass = false;
  for (let word = words.shift(); word !== undefined; word = words.shift()) {
    const [, not, name = "", attached] = /^(!?)([^=]*)(?:=(.*))?$/.exec(word) ?? [];
    const criterion = name.toLowerCase();
    wantsFinalPass ||= criterion === "final";
    const holds = ["all", "final", "canonical"].includes(criterion)
      ? criterion === "all" || isFinalPass
      : test(criterion, attached ?? words.shift() ?? "", names);
    verdict = both(verdict, holds === undefined ? { criterion, place: directive.place } : holds !== Boolean(not));
  }
  return { verdict, wantsFinalPass };
}

function test(criterion: string, list: string, names: Names): boolean | undefined {
  if (criterion === "host") return fitsHostList(list, names.host);
  if (criterion === "originalhost") return fitsHostList(list, names.alias);
  if (criterion === "user") return fitsPatterns(list.split(","), names.user);
  if (criterion === "localuser") return fitsPatterns(list.split(","), userInfo().username);
  return undefined;
}
