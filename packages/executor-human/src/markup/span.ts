import type { TextSpan } from "@stepgate/core";

export type Span = TextSpan;
export type Style = NonNullable<Span["styles"]>[number];

export function hasMarkup(spans: readonly Span[]): boolean {
  return spans.some(({ styles, link, mention }) => styles ?? link ?? mention);
}

/** A link keeps its address, which a reader could otherwise not follow. */
export function toPlainText(spans: readonly Span[]): string {
  return spans
    .map(({ text, link }, index) =>
      link === undefined || link === text || spans[index + 1]?.link === link ? text : `${text} (${link})`,
    )
    .join("");
}

/** The three characters that both Telegram and Slack give a meaning to. */
export function escapeBrackets(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

const CUT_NOTE = "… [cut short]";

/** Keeps as much as fits, and says so if that is not all. `measure` gives a span's size as the service counts it. */
export function cut(spans: readonly Span[], limit: number, measure: (span: Span) => number = textLength): Span[] {
  if (spans.reduce((total, span) => total + measure(span), 0) <= limit) return [...spans];
  const note = { text: CUT_NOTE };
  const kept: Span[] = [];
  let room = limit - measure(note);
  for (const span of spans) {
    if (measure(span) > room) {
      const text = longestStart(span.text, room, (start) => measure({ ...span, text: start }) <= room);
      if (text !== "") kept.push({ ...span, text });
      break;
    }
    kept.push(span);
    room -= measure(span);
  }
  return [...kept, note];
}

export function cutText(text: string, limit: number): string {
  return toPlainText(cut([{ text }], limit));
}

function textLength({ text }: Span): number {
  return text.length;
}

function longestStart(text: string, atMost: number, fits: (start: string) => boolean): string {
  let [low, high] = [0, Math.min(text.length, atMost)];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (fits(text.slice(0, middle))) low = middle;
    else high = middle - 1;
  }
  // Half an emoji is not valid text.
  return text.slice(0, low).replace(/[\ud800-\udbff]$/, "");
}
