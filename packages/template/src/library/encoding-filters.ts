import { escapeHtml, percentEncode } from "../escaping/encodings.js";
import { gapOf } from "../values/gaps.js";
import { toJson } from "../values/json.js";
import { asInteger } from "../values/numbers.js";
import { joinBounded, toText } from "../values/printing.js";
import { marked, piecesOf, repeat, stringify } from "../values/text.js";
import { isList, isMapping, isText, MarkedText, type Piece, plainText, type Value } from "../values/value.js";
import { define, meteredByText, type Table } from "./builtin.js";
import { pairsIn } from "./globals.js";

/** These mark what they return, so that the output does not encode it a second time. */
export const ENCODING_FILTERS: Table = meteredByText(
  define({
    "safe()": safe,
    "e|escape()": (value) =>
      new MarkedText(
        piecesOf(stringify(value)).map((piece) =>
          isEscapedForHtml(piece) ? piece : { text: escapeHtml(piece.text, "&#34;"), mark: "html" },
        ),
      ),
    "forceescape()": (value) => marked(escapeHtml(toText(value), "&#34;"), "html"),
    "tojson(indent?)": (value, width = null) => {
      const indent = width === null ? undefined : isText(width) ? plainText(width) : repeat(" ", asInteger(width));
      return marked(toJson(value, { likeJinja: true, indent }), "json");
    },
    "urlencode()": (value) => {
      if (!isList(value) && !isMapping(value))
        return marked(percentEncode(toText(value)).replaceAll("%2F", "/"), "url");
      const encode = (part: Value): string => percentEncode(toText(part)).replaceAll("%20", "+");
      return marked(
        joinBounded(pairsIn(value), "&", ([key, item]) => `${encode(key)}=${encode(item)}`),
        "url",
      );
    },
  }),
);

/** What Jinja2 holds as Markup, and `| escape` leaves alone. */
export function isEscapedForHtml({ mark }: Piece): boolean {
  return mark === "html" || mark === "safe" || mark === "json";
}

/** As under Jinja2's autoescape, `{{ macro(x) | safe }}` does not undo the escaping of what the macro printed. */
function safe(value: Value): MarkedText {
  if (value instanceof MarkedText && !value.isBlock && gapOf(value))
    return new MarkedText(value.pieces.map(({ text, gap }) => ({ text, mark: "safe", gap })));
  if (!(value instanceof MarkedText) || !value.isBlock) return marked(toText(value), "safe");
  return new MarkedText(
    value.pieces.map((piece) => (piece.mark === "author" ? { text: piece.text, mark: "safe" } : piece)),
    true,
  );
}
