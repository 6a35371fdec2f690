import type { Place } from "../errors.js";
import { checkSize, current } from "../rendering.js";
import type { Piece } from "../values/value.js";

/** A stretch of the template's own text, or what one `{{ }}` printed. */
export interface Printed {
  readonly pieces: readonly Piece[];
  readonly isValue: boolean;
  readonly place: Place | undefined;
}

/** Whether a piece goes out untouched in every mode. */
export function isVerbatim({ mark }: Piece): boolean {
  return mark === "author" || mark === "safe";
}

/** Joins the pieces, each as `convert` writes it, with errors located at the tag that printed it. */
export function mapPieces(parts: readonly Printed[], convert: (piece: Piece, textSoFar: string) => string): string {
  let text = "";
  for (const { pieces, place } of parts) {
    current.place = place;
    for (const piece of pieces) {
      text += convert(piece, text);
      checkSize(text.length);
    }
  }
  return text;
}
