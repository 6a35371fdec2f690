import type { RunContext } from "@stepgate/core";
import { DATA_FOLLOWS, parseMarkup } from "./parse-markup.js";
import type { Span } from "./span.js";

const MARKER = /[*_~`|[\]()]/g;
const MARKER_AND_ESCAPE = /(\\?)[*_~`|[\]()]/g;
const BRACKET_BEFORE_TAG = /<(?=[/!]?\s*\{[{%])/g;

/** Renders a message so that the author's markup is read, and a value's never is. */
export function renderMessage(template: string, context: Pick<RunContext, "render">): Span[] {
  // The run's record keeps this rendering as the prompt, and an error in it points into the author's own text.
  context.render(template, { mask: true });
  // Otherwise `<{{ host }}>` would be a tag or a mention for some hosts. The comment sets the text apart from the prompt.
  const guarded = `${template.replace(BRACKET_BEFORE_TAG, `<${DATA_FOLLOWS}`)} {# markup #}`;
  const html = context.render(guarded, { escape: "html" });

  // HTML escaping leaves a value's `*` as it is. Markdown escaping puts a backslash before it, and so tells whose each is.
  const markers = [...context.render(guarded, { escape: "markdown" }).matchAll(MARKER_AND_ESCAPE)];
  const renderingsAgree = markers.length === (html.match(MARKER)?.length ?? 0);
  let index = 0;
  const source = html.replace(MARKER, (marker) =>
    renderingsAgree && markers[index++]?.[1] === "" ? marker : `&#${marker.charCodeAt(0)};`,
  );
  return parseMarkup(source.trim());
}
