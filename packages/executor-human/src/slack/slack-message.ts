import type { KnownBlock, RichTextBlockElement, RichTextElement } from "@slack/web-api";
import type { Card } from "../chat/chat.js";
import { cut, escapeBrackets, hasMarkup, type Span, toPlainText } from "../markup/span.js";

/** A section's limit, measured after escaping. Rich text is held to it as well, far from the limit on a whole message. */
const MAX_LENGTH = 3000;
/** `chat.update` takes 4,000 characters of `text` in all. */
const MAX_FALLBACK_FOOTER = 900;
const MAX_RICH_TEXT_JSON = 8000;

export const ACTION_PREFIX = "stepgate_";

export interface SlackMessage {
  /** What a phone's notification shows. */
  readonly text: string;
  readonly blocks: KnownBlock[];
}

/** mrkdwn has no escape for `*`, `_` or `~`, so all text goes into blocks that take it literally. */
export function toSlackMessage({ body, footer, token, buttons = [] }: Card, withMarkup: boolean): SlackMessage {
  const blocks = [body, footer].filter((spans) => spans.length > 0).map((spans) => toBlock(spans, withMarkup));
  if (buttons.length > 0) {
    const elements = buttons.map(({ id, label }) => ({
      type: "button" as const,
      action_id: `${ACTION_PREFIX}${id}`,
      text: { type: "plain_text" as const, text: label },
      style: id === "reject" ? ("danger" as const) : ("primary" as const),
      value: token,
    }));
    blocks.push({ type: "actions", elements });
  }
  return { text: [escaped(body, MAX_LENGTH), escaped(footer, MAX_FALLBACK_FOOTER)].join("\n\n").trim(), blocks };
}

function escaped(spans: readonly Span[], limit: number): string {
  const fitted = cut([{ text: toPlainText(spans) }], limit, ({ text }) => escapeBrackets(text).length);
  return escapeBrackets(toPlainText(fitted));
}

function toBlock(spans: readonly Span[], withMarkup: boolean): KnownBlock {
  if (withMarkup && hasMarkup(spans)) {
    const elements = toSections(cut(spans, MAX_LENGTH));
    if (JSON.stringify(elements).length <= MAX_RICH_TEXT_JSON) return { type: "rich_text", elements };
  }
  return { type: "section", text: { type: "plain_text", text: escaped(spans, MAX_LENGTH), emoji: false } };
}

function toSections(spans: readonly Span[]): RichTextBlockElement[] {
  const sections: { type: string; elements: RichTextElement[] }[] = [];
  for (const span of spans) {
    const { styles = [] } = span;
    const kind = styles.includes("pre") ? "preformatted" : styles.includes("quote") ? "quote" : "section";
    const type = `rich_text_${kind}`;
    if (sections.at(-1)?.type !== type) sections.push({ type, elements: [] });
    sections.at(-1)?.elements.push(kind === "preformatted" ? { type: "text", text: span.text } : toElement(span));
  }
  return sections as RichTextBlockElement[];
}

function toElement({ text, styles = [], link, mention }: Span): RichTextElement {
  if (mention) return toMention(mention);
  const shown = (["bold", "italic", "strike", "code"] as const).filter((name) => styles.includes(name));
  const style = shown.length > 0 ? Object.fromEntries(shown.map((name) => [name, true])) : undefined;
  return link ? { type: "link", url: link, text, style } : { type: "text", text, style };
}

function toMention(mention: string): RichTextElement {
  const id = mention.slice(1);
  if (mention.startsWith("@")) return { type: "user", user_id: id };
  if (mention.startsWith("#")) return { type: "channel", channel_id: id };
  if (id.includes("^")) return { type: "usergroup", usergroup_id: id.slice(id.indexOf("^") + 1) };
  return { type: "broadcast", range: id.toLowerCase() as "here" | "channel" | "everyone" };
}
