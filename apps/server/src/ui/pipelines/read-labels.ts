import { shorten } from "../parts/format.js";
import { badInput } from "../visit.js";

// Labels are typed one a line, or pasted from an alert as `{service="a", env="b"}`. A phone curls the quotes.

const QUOTED = String.raw`"(?:[^"\\]|\\.)*"|'[^']*'|[“„][^“”]*[“”]|‘[^’]*’`;
const NAME = String.raw`[^\s=,;!"'“”„‘’{}]+`;
const OPENING = new RegExp(String.raw`(${QUOTED}|${NAME})\s*=(?!~)`, "y");
const QUOTED_VALUE = new RegExp(String.raw`\s*(${QUOTED})(?=[\s,;]|$)`, "y");
const SEPARATORS = /[\s,;]*/y;
const NEXT_LABEL = new RegExp(String.raw`(?:[,;]\s*|\s)${NAME}\s*=`, "g");

export function readLabels(text: string): Record<string, string> {
  const labels = new Map<string, string>();
  const lines = text.replace(/^\{(.*)\}$/s, "$1").split("\n");
  for (const [name, value] of lines.flatMap((line) => readLine(line.trim()))) {
    const earlier = labels.get(name) ?? value;
    if (earlier !== value)
      badInput(`The label ${show(name)} is given twice, as ${show(earlier)} and ${show(value)}. Keep one.`);
    labels.set(name, value);
  }
  return Object.fromEntries(labels);
}

function readLine(line: string): [string, string][] {
  const pairs: [string, string][] = [];
  let at = 0;
  const take = (pattern: RegExp): string | undefined => {
    pattern.lastIndex = at;
    const found = pattern.exec(line);
    if (found) at = pattern.lastIndex;
    return found?.[1];
  };
  const takeBare = (name: string): string => {
    NEXT_LABEL.lastIndex = at;
    const next = NEXT_LABEL.exec(line);
    const value = line.slice(at, next?.index).trim().replace(/[,;]$/, "").trimEnd();
    at = next?.index ?? line.length;
    if (/^["'“„‘]/.test(value))
      badInput(`The quotes of the label ${show(name)} do not enclose its value. Write it as name="value".`);
    // As in `dn=cn=a,dc=b` and `query=select x=1`.
    if (next && (value.includes("=") || (/^\s/.test(next[0]) && /\s/.test(value + next[0].trim()))))
      badInput(
        `It is unclear where the value of the label ${show(name)} ends. Put it in quotes, or put the next label on a line of its own.`,
      );
    return value;
  };
  for (take(SEPARATORS); at < line.length; take(SEPARATORS)) {
    const name =
      unquote(take(OPENING) ?? "") || badInput(`Write the label ${show(line.slice(at) || line)} as name=value.`);
    const quoted = take(QUOTED_VALUE);
    pairs.push([name, quoted === undefined ? takeBare(name) : unquote(quoted)]);
  }
  return pairs;
}

function unquote(text: string): string {
  if (text.startsWith('"')) return text.slice(1, -1).replace(/\\(["\\])/g, "$1");
  return /^['“„‘]/.test(text) ? text.slice(1, -1) : text;
}

function show(text: string): string {
  return `"${shorten(text, 80)}"`;
}
