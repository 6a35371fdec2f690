import type { Place } from "../errors.js";
import { current, fail } from "../rendering.js";
import type { Gap, Piece } from "../values/value.js";
import type { Printed } from "./printed.js";
import { isAuthors } from "./url.js";

const ENDS_A_SEGMENT = /^[/\\\s;]?$/;

/** The `strict` option: refuses what is undefined or None, and a path segment that is empty because a value is. */
export function refuseGaps(parts: readonly Printed[]): void {
  const { escape: mode } = current.options;
  const empties: { offset: number; place: Place | undefined }[] = [];
  let text = "";
  // A query is like a body: an optional parameter may well be empty.
  let isInQuery = false;
  for (const { pieces, place } of parts) {
    current.place = place;
    for (const piece of pieces) {
      if (isInQuery) break;
      if (piece.gap) refuseGap(piece.gap);
      if (isEmptyData(piece)) empties.push({ offset: text.length, place });
      if (mode !== "url") {
        text += mode === "shell" && piece.mark === "author" ? piece.text.replace(/["']/g, "") : piece.text;
      } else if (isAuthors(piece)) {
        const [path = ""] = piece.text.split(/[?#]/, 1);
        text += path;
        isInQuery = path !== piece.text;
      } else if (piece.text !== "") {
        // Encoded, it holds no separator.
        text += "_";
      }
    }
  }
  for (const { offset, place } of empties) {
    const around = [text.charAt(offset - 1), text.charAt(offset)];
    if (!around.includes("/") || !around.every((character) => ENDS_A_SEGMENT.test(character))) continue;
    current.place = place;
    fail(
      "undefined",
      'An empty value would leave a segment of the path empty, which changes where it leads. Give a fallback with | default("…", true), or write | default("") if it may be empty.',
    );
  }
}

export function refuseGap(gap: Gap): never {
  const subject = current.options.escape === "url" ? "A URL's host or path" : "This text";
  const [cause, fix] = gap === "none" ? ["A value is None.", 'default("…", true)'] : [gap.reason, 'default("…")'];
  return fail("undefined", `${cause} ${subject} needs a value. If it may be missing, add | ${fix}.`);
}

function isEmptyData({ text, mark, mayBeEmpty }: Piece): boolean {
  return text === "" && !mayBeEmpty && mark !== "author" && mark !== "env" && mark !== "trusted";
}
