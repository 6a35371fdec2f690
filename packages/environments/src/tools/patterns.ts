import { toolError } from "./tool.js";

export type Matcher = (text: string) => boolean;

const GLOB_TOKEN = /(?<=^|[/{,])\*\*\/|(?<=^|[/{,])\*\*(?=$|[,}])|\*+|\[[!^]?\]?[^\]]*\]|\\.|./gsu;

/** A model's pattern runs in the engine's own thread, so it gets RE2, whose time is linear in the text. */
export async function regexMatcher(pattern: string, ignoreCase = false): Promise<Matcher> {
  const { RE2JS } = await import("re2js");
  if (!ignoreCase && !/[\\^$.*+?()[\]{}|]/.test(pattern)) return (text) => text.includes(pattern);
  try {
    const compiled = RE2JS.compile(pattern, ignoreCase ? RE2JS.CASE_INSENSITIVE : 0);
    return (text) => compiled.test(text);
  } catch (error) {
    throw toolError(
      `The pattern is not valid (${(error as Error).message}). Use RE2 syntax: no lookaround or backreferences.`,
    );
  }
}

/** Translated here because glob libraries build expressions that backtrack, and that RE2 cannot run. */
export function globMatcher(glob: string): Promise<Matcher> {
  let braces = 0;
  const source = glob.replace(GLOB_TOKEN, (token) => {
    if (token === "**/") return "(?:.*/)?";
    if (token === "**") return ".*";
    if (token.startsWith("*")) return "[^/]*";
    if (token === "?") return "[^/]";
    if (token.length > 2 && token.startsWith("[")) return token.replace(/^\[!/, "[^");
    if (token === "{") {
      braces++;
      return "(?:";
    }
    if (braces > 0 && token === "}") {
      braces--;
      return ")";
    }
    if (braces > 0 && token === ",") return "|";
    return token.replace(/^\\(?=.)/su, "").replace(/[\\^$.*+?()[\]{}|]/, "\\$&");
  });
  if (braces > 0) throw toolError(`The glob ${glob} has a { with no }.`);
  return regexMatcher(`(?s)^(?:${source})$`);
}
