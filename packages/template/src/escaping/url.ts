import type { Place } from "../errors.js";
import { current, fail } from "../rendering.js";
import type { Piece } from "../values/value.js";
import { percentEncode } from "./encodings.js";
import { isVerbatim, mapPieces, type Printed } from "./printed.js";

// These follow the URL standard, which ignores tabs and line breaks, and reads "\" as "/" and "%2e" as ".".
const IGNORED = /[\t\n\r]/g;
const BEFORE_HOST = /^[\0- ]*(?:[a-z][a-z\d+.-]*:[/\\]*|[/\\]{2,})?/i;
const NAMES_A_HOST = /^[\0- ]*[/\\]{2}/;
const DOT_SEGMENT = /^(?:\.|%2e){1,2}(?:;|[\0- ]*$)/i;

export function writeForm(parts: readonly Printed[]): string {
  return mapPieces(parts, (piece) => (isAuthors(piece) ? piece.text : encode(piece)));
}

export function writeUrl(parts: readonly Printed[]): string {
  const values: { offset: number; place: Place | undefined }[] = [];
  const url = mapPieces(parts, (piece, textSoFar) => {
    if (isAuthors(piece)) return piece.text;
    if (values.length === 0 && !isPastHost(textSoFar)) refuseHost();
    values.push({ offset: textSoFar.length, place: current.place });
    return encode(piece);
  });
  const [first] = values;
  if (!first) return url;
  current.place = first.place;
  // An empty value can turn "/{{ a }}/b" into "//b".
  const namesAHost = (text: string): boolean => NAMES_A_HOST.test(text.replace(IGNORED, ""));
  if (namesAHost(url) && !namesAHost(url.slice(0, first.offset))) refuseHost();
  refuseDotSegments(url, values);
  return url;
}

export function isAuthors(piece: Piece): boolean {
  return isVerbatim(piece) || piece.mark === "env" || piece.mark === "trusted";
}

/** `| urlencode` leaves "/" alone, which would let data add to the path. */
function encode({ text, mark }: Piece): string {
  return mark === "url" ? text.replaceAll("/", "%2F") : percentEncode(text);
}

function isPastHost(start: string): boolean {
  return /[/\\?#]/.test(start.replace(IGNORED, "").replace(BEFORE_HOST, ""));
}

function refuseHost(): never {
  return fail(
    "escape",
    'Data cannot choose the scheme, host or port of a URL. Put that part in `vars` or ${ENV}, or add "| safe" if you trust the value. Write the "/" after the host outside the {{ }}.',
  );
}

/** No encoding hides "." or ".." from a URL parser, so a segment that data helps to make one is refused. */
function refuseDotSegments(url: string, values: readonly { offset: number; place: Place | undefined }[]): void {
  const [path = ""] = url.split(/[?#]/, 1);
  let next = 0;
  let end = -1;
  for (const segment of path.split(/[/\\]/)) {
    end += segment.length + 1;
    const value = values[next];
    if (!value || value.offset > end) continue;
    current.place = value.place;
    if (DOT_SEGMENT.test(segment.replace(IGNORED, ""))) {
      fail(
        "escape",
        'A value would put "." or ".." in the path of the URL, which changes where it leads. Send it in the query or body.',
      );
    }
    while ((values[next]?.offset ?? Infinity) <= end) next++;
  }
}
