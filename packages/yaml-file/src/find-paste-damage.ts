import { type Document, visit } from "yaml";

export interface PasteDamage {
  readonly offset: number;
  readonly message: string;
}

/** In a line's indentation, or as the space after its dash or after its key's colon. */
const HARD_SPACE = /^[ -]*(?:\w[\w-]*:)?[\u00A0\u2007\u202F]/gm;
const CODE_FENCE = /^ *(?:```|~~~)/gm;

/** What copying from a web page or a chat leaves behind. YAML's own errors for it point at something else. */
export function findPasteDamage(text: string, document: Document): PasteDamage | undefined {
  const fence = document.errors.length > 0 ? findInStructure(CODE_FENCE, text, document) : undefined;
  if (fence) {
    const message = "This line is a Markdown code fence, not YAML. Remove both fences, and any text outside them.";
    return { offset: fence.index, message };
  }
  const space = findInStructure(HARD_SPACE, text, document);
  if (!space) return undefined;
  const offset = space.index + space[0].length - 1;
  const code = text.charCodeAt(offset).toString(16).toUpperCase().padStart(4, "0");
  const message = `This is a non-breaking space (U+${code}), which YAML does not read as a space. Replace each with an ordinary space.`;
  return { offset, message };
}

/** The first match on a line that does not begin inside a quoted or block text, where any character is fine. */
function findInStructure(pattern: RegExp, text: string, document: Document): RegExpExecArray | undefined {
  const matches = [...text.matchAll(pattern)];
  let next = 0;
  if (matches.length === 0) return undefined;
  // Nodes and matches are both in the order of the text.
  visit(document, {
    Scalar(_, { type, range }) {
      if (type === "PLAIN" || !range) return;
      for (let at = matches[next]?.index; at !== undefined && at > range[0] && at < range[1]; at = matches[next]?.index)
        next += 1;
    },
  });
  return matches[next];
}
