import { createRequire } from "node:module";
import type { RE2JS } from "re2js";
import { errorAt, type Place, quoted, type TemplateErrorCode } from "./errors.js";

type Library = typeof import("re2js");

/** The build of core renames this to `require`, which lets a user's bundler find the library. */
declare const requireInBundle: (name: "re2js") => Library;

export interface Regex {
  /** Whether the pattern is found anywhere in the text. Takes time in proportion to the text's length. */
  test(text: string): boolean;
}

let library: Library | undefined;

/**
 * Compiles a pattern in RE2's syntax, or throws a `TemplateError` that says what is wrong with it.
 * The flags are `i` (ignore case), `m` (`^` and `$` match at each line) and `s` (`.` matches a line break).
 */
export function compileRegex(pattern: string, flags = ""): Regex {
  if (!/^[ims]*$/.test(flags))
    throw errorAt(undefined, "syntax", `The flags of a regular expression are i, m and s, not ${quoted(flags)}.`);
  const compiled = compileRe2(pattern, flags, "syntax", undefined);
  return { test: (text) => compiled.test(text) };
}

export function compileRe2(pattern: string, flags: string, code: TemplateErrorCode, place: Place | undefined): RE2JS {
  library ??= loadLibrary();
  const { RE2JS, RE2JSSyntaxException } = library;
  const bits =
    (flags.includes("i") ? RE2JS.CASE_INSENSITIVE : 0) |
    (flags.includes("m") ? RE2JS.MULTILINE : 0) |
    (flags.includes("s") ? RE2JS.DOTALL : 0);
  try {
    return RE2JS.compile(pattern, bits);
  } catch (error) {
    if (!(error instanceof RE2JSSyntaxException)) throw error;
    const hint = /\(\?<?[=!]|\\[1-9]/.test(pattern) ? " RE2 has no lookahead, lookbehind or backreferences." : "";
    throw errorAt(place, code, `${quoted(pattern)} is not a valid regular expression: ${error.error}.${hint}`);
  }
}

/** Loaded on first use, so that start-up does not pay for it. Rendering cannot await an `import()`. */
function loadLibrary(): Library {
  try {
    return createRequire(import.meta.url)("re2js");
  } catch (error) {
    try {
      return requireInBundle("re2js");
    } catch {
      throw error;
    }
  }
}
