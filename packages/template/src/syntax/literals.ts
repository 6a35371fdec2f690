import { errorAt } from "../errors.js";
import { type Literal, placeOf } from "./ast.js";
import type { Token } from "./lexer.js";

export const MAX_INTEGER_DIGITS = 1000;

const CONSTANTS = new Map<string, boolean | null>([
  ["true", true],
  ["True", true],
  ["false", false],
  ["False", false],
  ["none", null],
  ["None", null],
]);
const SHORT_ESCAPES = new Map(
  Object.entries({
    "\n": "",
    "\\": "\\",
    "'": "'",
    '"': '"',
    a: "\x07",
    b: "\b",
    f: "\f",
    n: "\n",
    r: "\r",
    t: "\t",
    v: "\v",
  }),
);
const ESCAPE = /\\(?:([0-7]{1,3})|x([\da-fA-F]{2})|u([\da-fA-F]{4})|U([\da-fA-F]{8})|(.))/gs;

/** The constant that a token spells, if it does. */
export function readLiteral(token: Token): Literal | undefined {
  const value = literalValue(token);
  return value === undefined
    ? undefined
    : { typename: "Literal", ...placeOf(token), value, isFloat: token.type === "float" };
}

function literalValue(token: Token): Literal["value"] | undefined {
  if (token.type === "symbol") return CONSTANTS.get(token.value);
  if (token.type === "string") return decodeString(token);
  if (token.type !== "int" && token.type !== "float") return undefined;
  const digits = token.value.replaceAll("_", "");
  if (token.type === "float" || Number.isSafeInteger(Number(digits))) return Number(digits);
  if (digits.length <= MAX_INTEGER_DIGITS) return BigInt(digits);
  throw errorAt(token, "limit", `This number is longer than the limit of ${MAX_INTEGER_DIGITS} digits.`);
}

/** Python's escapes. An unknown one, such as `\d`, keeps its backslash, as does one that matches `kept`. */
export function decodeString(token: Token, kept?: RegExp): string {
  return token.value.slice(1, -1).replace(ESCAPE, (whole, octal, byte, short, long, other) => {
    if (kept?.test(whole)) return whole;
    if (other !== undefined && !"xuU".includes(other)) return SHORT_ESCAPES.get(other) ?? whole;
    const code = octal ? Number.parseInt(octal, 8) : Number.parseInt(byte ?? short ?? long, 16);
    if (code <= 0x10ffff) return String.fromCodePoint(code);
    throw errorAt(token, "syntax", `This string has a bad ${whole} escape. Write \\\\ for a backslash.`);
  });
}
