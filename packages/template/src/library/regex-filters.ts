// Ansible's filters and tests for regular expressions, on RE2.
import type { RE2JS } from "re2js";
import { quoted } from "../errors.js";
import { charge, checkSize, fail } from "../rendering.js";
import { asInteger } from "../values/numbers.js";
import { replaceEach } from "../values/printing.js";
import { asString, scalarText } from "../values/text.js";
import { type NamedArguments, Sequence, type Value } from "../values/value.js";
import { define, meteredByText, type Table } from "./builtin.js";
import { eachMatch, matcherOf, regexFrom } from "./regex-matching.js";

const GROUP = /^\\(?:g<(\w+)>|([1-9]\d?))$/;
const ESCAPE = /(\\(?:g<\w+>|\d\d?|.|$))/s;
const CHARACTERS = new Map(Object.entries({ "\\": "\\", n: "\n", r: "\r", t: "\t", f: "\f", v: "\v" }));

export const REGEX_FILTERS: Table = meteredByText([
  ["regex_search", search],
  ...define({
    "regex_replace(pattern, replacement?, ignorecase?, multiline?, count?, mandatory_count?)": replace,
    "regex_escape()": (value) =>
      replaceEach(scalarText(value), /[()[\]{}?*+\-|^$\\.&~# \t\n\r\v\f]/g, (character) => `\\${character}`),
  }),
]);

export const REGEX_TESTS: Table = define({
  "match(pattern, ignorecase?, multiline?)": (value, pattern, ignoreCase, multiline) =>
    matcherOf(regexFrom(pattern, ignoreCase, multiline), scalarText(value)).lookingAt(),
  "search(pattern, ignorecase?, multiline?)": (value, pattern, ignoreCase, multiline) =>
    matcherOf(regexFrom(pattern, ignoreCase, multiline), scalarText(value)).find(),
});

function replace(
  value: Value,
  pattern: Value,
  replacement: Value = "",
  ignoreCase: Value = false,
  multiline: Value = false,
  count: Value = 0,
  mandatoryCount: Value = 0,
): string {
  const text = scalarText(value);
  const regex = regexFrom(pattern, ignoreCase, multiline);
  const parts = readReplacement(scalarText(replacement), regex);
  const [most, wanted] = [asInteger(count), asInteger(mandatoryCount)];
  if (most < 0) fail("runtime", "The count of regex_replace cannot be negative. Use 0 to replace every match.");
  let [result, end, found] = ["", 0, 0];
  for (const match of eachMatch(regex, text)) {
    charge(4 + parts.length);
    result += text.slice(end, match.start());
    for (const part of parts) result += typeof part === "string" ? part : (match.group(part) ?? "");
    checkSize(result.length);
    end = match.end();
    if (++found === most) break;
  }
  if (wanted !== 0 && found !== wanted)
    fail("runtime", `regex_replace has a mandatory_count of ${wanted}, but the number of matches is ${found}.`);
  return result + text.slice(end);
}

/** The first match, or a list of its groups if any are named. None if there is no match. */
function search(value: Value, [pattern, ...references]: readonly Value[], named: NamedArguments): Value {
  if (pattern === undefined || [...named.keys()].some((name) => name !== "ignorecase" && name !== "multiline"))
    fail("runtime", "regex_search takes a pattern, then groups such as '\\1', then ignorecase= and multiline=.");
  const regex = regexFrom(pattern, named.get("ignorecase"), named.get("multiline"));
  const groups = references.map((reference) => groupNumber(asString(reference), regex));
  const match = matcherOf(regex, scalarText(value));
  if (!match.find()) return null;
  return groups.length === 0 ? match.group() : new Sequence(groups.map((group) => match.group(group)));
}

/** As Python's `re.sub` reads it: texts, and the numbers of groups. */
function readReplacement(replacement: string, regex: RE2JS): (string | number)[] {
  const parts = replacement.split(ESCAPE);
  charge(parts.length);
  return parts.map((part, index) => {
    if (index % 2 === 0) return part;
    return CHARACTERS.get(part.slice(1)) ?? (/^\\[^a-z\d]$/i.test(part) ? part : groupNumber(part, regex));
  });
}

function groupNumber(reference: string, regex: RE2JS): number {
  const [, name, digits] = GROUP.exec(reference) ?? [];
  const key =
    name ??
    digits ??
    fail("runtime", `${quoted(reference)} does not name a group. Write \\1 or \\g<name>, or escape the backslash.`);
  const number = /^\d+$/.test(key) ? Number(key) : regex.namedGroups()[key];
  if (typeof number === "number" && number <= regex.groupCount()) return number;
  return fail("runtime", `The pattern has no group ${quoted(key)}. Write a group as (…) or (?P<name>…).`);
}
