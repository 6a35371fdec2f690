import { type Line, paint } from "./line.js";
import { quoteWord } from "./quote-word.js";

/** `replaced` is the option by which this page was reached, if it is not the first. */
export function nextPageLine(cursor: string, replaced: string | undefined): Line {
  const how = replaced ? `replace ${replaced} with` : "add";
  return [paint("dim", `There are more. For the next page, ${how}: --cursor ${quoteWord(cursor)}`)];
}
