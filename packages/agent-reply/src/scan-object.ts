export interface Scan {
  /** Just past the object if it is complete, and otherwise the first character that cannot be JSON. */
  readonly end: number;
  /** How many braces are still open at `end`. 0 means that the object is complete. */
  readonly unclosed: number;
  /** Whether it got as far as `{"key":`. */
  readonly hasMember: boolean;
}

type Expected = "key" | "colon" | "value" | "comma";

const SCALAR = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?|true|false|null/y;
const ESCAPE = /\\(?:["\\/bfnrt]|u[\dA-Fa-f]{4})/y;

/**
 * Follows JSON's grammar from the `{` at `start`, in one pass and with no recursion. `onMember` gets the JSON text of
 * each of the object's own keys and values, repeated ones too.
 */
export function scanObject(text: string, start: number, onMember?: (key: string, value: string) => void): Scan {
  const closers: string[] = ["}"];
  let expected: Expected = "key";
  let justOpened = true;
  let hasMember = false;
  let at = start + 1;
  let keyStart = at;
  let colon = 0;

  for (let char = text[at]; char !== undefined; char = text[at]) {
    if (" \t\r\n".includes(char)) {
      at++;
      continue;
    }
    let next = at + 1;
    if (closers.length === 1 && expected === "colon") colon = at;
    if (closers.length === 1 && expected === "comma" && (char === "," || char === "}")) {
      onMember?.(text.slice(keyStart, colon), text.slice(colon + 1, at).trim());
      keyStart = next;
    }
    if (char === closers.at(-1) && (justOpened || expected === "comma")) {
      closers.pop();
      if (closers.length === 0) return { end: next, unclosed: 0, hasMember };
      expected = "comma";
    } else if (expected === "comma") {
      if (char !== ",") break;
      expected = closers.at(-1) === "}" ? "key" : "value";
    } else if (expected === "colon") {
      if (char !== ":") break;
      hasMember = true;
      expected = "value";
    } else if (char === '"') {
      at = endOfString(text, at);
      if (text[at] !== '"') break;
      next = at + 1;
      expected = expected === "key" ? "colon" : "comma";
    } else if (expected === "key") {
      break;
    } else if (char === "{" || char === "[") {
      closers.push(char === "{" ? "}" : "]");
      expected = char === "{" ? "key" : "value";
    } else {
      next = endOfMatch(SCALAR, text, at);
      if (next === at) break;
      expected = "comma";
    }
    justOpened = char === "{" || char === "[";
    at = next;
  }
  return { end: at, unclosed: closers.filter((closer) => closer === "}").length, hasMember };
}

/** The position of the closing quote, or of whatever ends the string too early. */
function endOfString(text: string, openingQuote: number): number {
  let at = openingQuote + 1;
  while (text.charCodeAt(at) >= 0x20 && text[at] !== '"') {
    const next = text[at] === "\\" ? endOfMatch(ESCAPE, text, at) : at + 1;
    if (next === at) break;
    at = next;
  }
  return at;
}

function endOfMatch(pattern: RegExp, text: string, at: number): number {
  pattern.lastIndex = at;
  return pattern.test(text) ? pattern.lastIndex : at;
}
