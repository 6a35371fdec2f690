import type { Card } from "../chat/chat.js";
import { cut, escapeBrackets, type Span, type Style, toPlainText } from "../markup/span.js";

/** Counted after the markup is parsed, so text is cut first and escaped second. */
const MAX_LENGTH = 4096;
const TAGS: Readonly<Record<Style, string>> = {
  quote: "blockquote",
  pre: "pre",
  code: "code",
  bold: "b",
  italic: "i",
  underline: "u",
  strike: "s",
  spoiler: "tg-spoiler",
};

export function toTelegramHtml(card: Card): string {
  let html = "";
  let open: string[] = [];
  for (const span of [...fit(card), { text: "" }]) {
    const tags = tagsOf(span);
    let shared = 0;
    while (shared < open.length && open[shared] === tags[shared]) shared += 1;
    for (const tag of open.slice(shared).reverse()) html += `</${tag.split(" ")[0]}>`;
    for (const tag of tags.slice(shared)) html += `<${tag}>`;
    html += escapeBrackets(span.text);
    open = tags;
  }
  return html;
}

export function toTelegramPlain({ body, footer }: Card): string {
  return toPlainText(fit({ body: [{ text: toPlainText(body) }], footer: [{ text: toPlainText(footer) }] }));
}

function fit({ body, footer }: Card): Span[] {
  const end = toPlainText(footer) === "" ? [] : [{ text: "\n\n" }, ...footer];
  return [...cut(body, MAX_LENGTH - toPlainText(end).length), ...end];
}

/** The outermost first. Telegram lets nothing but a quote hold code, and lets code hold nothing. */
function tagsOf({ styles = [], link }: Span): string[] {
  const quote = styles.includes("quote") ? [TAGS.quote] : [];
  const code = (["pre", "code"] as const).find((style) => styles.includes(style));
  if (code && !link) return [...quote, TAGS[code]];
  const inline = styles.filter((style) => style !== "quote" && style !== "pre" && style !== "code");
  return [
    ...quote,
    ...inline.map((style) => TAGS[style]),
    ...(link ? [`a href="${escapeBrackets(link).replaceAll('"', "&quot;")}"`] : []),
  ];
}
