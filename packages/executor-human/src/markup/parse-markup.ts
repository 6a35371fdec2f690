import type { Span, Style } from "./span.js";

/** Put after a `<` that a value follows, which can then open a link and nothing else. It is a Unicode noncharacter. */
export const DATA_FOLLOWS = "\ufdd0";

const TAG_STYLES: Readonly<Record<string, Style>> = {
  b: "bold",
  strong: "bold",
  i: "italic",
  em: "italic",
  u: "underline",
  ins: "underline",
  s: "strike",
  strike: "strike",
  del: "strike",
  code: "code",
  pre: "pre",
  blockquote: "quote",
  "tg-spoiler": "spoiler",
};
const TAGS = [...Object.keys(TAG_STYLES), "a", "br", "p", "span", "tg-emoji", "tg-time"];
const MARKER_STYLES: Readonly<Record<string, Style>> = { "**": "bold", "*": "bold", _: "italic", "~": "strike" };
const ENTITIES: Readonly<Record<string, string>> = { lt: "<", gt: ">", amp: "&", quot: '"' };
const MAX_DEPTH = 16;
const LINKABLE = /^(https?:\/\/|mailto:|tg:\/\/)\S+$/i;

const TOKEN = new RegExp(
  [
    String.raw`<(?<closing>/?)(?<tag>${TAGS.join("|")})(?<attributes>(?:\s+(?:[\w-]+=(?:"[^"]*"|'[^']*')|expandable))*)\s*/?>`,
    String.raw`<(?<mention>[@#][A-Z0-9]+|!here|!channel|!everyone|!subteam\^[A-Z0-9]+)(?:\|(?<shown>[^<>]+))?>`,
    String.raw`<${DATA_FOLLOWS}?(?<slackUrl>https?://[^\s<>|]+)(?:\|(?<slackLabel>[^<>]+))?>`,
    String.raw`\[(?<label>[^[\]\n]+)\]\((?<url>https?://[^\s()]+)\)`,
    "```\\n?(?<pre>[^`]+?)\\n?```",
    "`(?<code>[^`]+)`",
    // Only around whole words, so that `*.log` and `disk_used_pct` stay as they are.
    String.raw`(?<=^|[\s(>"'])(?<marker>\*\*|[*_~])(?!\s|\k<marker>)(?<inner>[\s\S]{0,4000}?\S)\k<marker>(?=$|[\s.,:;!?)<"'])`,
  ].join("|"),
  "gi",
);

interface Open {
  readonly tag: string;
  readonly style?: Style;
  readonly link?: string;
}

/** Reads Telegram's HTML, Slack's mrkdwn and the like parts of Markdown. What is not markup is text, so it cannot fail. */
export function parseMarkup(source: string): Span[] {
  const reader = new MarkupReader();
  reader.read(source);
  return reader.spans;
}

class MarkupReader {
  readonly spans: Span[] = [];
  #open: Open[] = [];

  read(source: string): void {
    let position = 0;
    for (const match of source.matchAll(TOKEN)) {
      this.#add(source.slice(position, match.index));
      position = match.index + match[0].length;
      this.#readToken(match[0], match.groups ?? {});
    }
    this.#add(source.slice(position));
  }

  #readToken(whole: string, groups: Record<string, string | undefined>): void {
    const { tag, closing, attributes = "", mention, shown, pre, code, marker, inner = "" } = groups;
    const url = groups.slackUrl ?? groups.url;
    if (tag) this.#readTag(tag.toLowerCase(), closing === "/", attributes);
    else if (this.#open.some(({ style }) => style === "code" || style === "pre")) {
      this.#add(whole.slice(0, 1));
      this.read(whole.slice(1));
    } else if (mention) this.#add(shown ?? mention.replace(/^!(subteam\^)?/, "@"), mention);
    else if (url) this.#within({ link: toLink(url) }, () => this.#add(groups.slackLabel ?? groups.label ?? url));
    else if (marker) this.#within({ style: MARKER_STYLES[marker] }, () => this.read(inner));
    else this.#within({ style: pre ? "pre" : "code" }, () => this.#add(pre ?? code ?? ""));
  }

  #readTag(tag: string, closing: boolean, attributes: string): void {
    if (tag === "br" || (tag === "p" && closing)) this.#add("\n");
    if (closing) {
      const index = this.#open.map((open) => open.tag).lastIndexOf(tag);
      if (index !== -1) this.#open.splice(index, 1);
    } else if (tag !== "br" && this.#open.length < MAX_DEPTH) {
      const href = tag === "a" ? /href=(["'])(.*?)\1/is.exec(attributes)?.[2] : undefined;
      const style = tag === "span" && attributes.includes("tg-spoiler") ? "spoiler" : TAG_STYLES[tag];
      this.#open.push({ tag, style, link: toLink(href ?? "") });
    }
  }

  #within(markup: Omit<Open, "tag">, read: () => void): void {
    const open = { tag: "", ...markup };
    this.#open.push(open);
    read();
    this.#open = this.#open.filter((other) => other !== open);
  }

  #add(source: string, mention?: string): void {
    if (source === "") return;
    const styles = [...new Set(this.#open.flatMap(({ style }) => style ?? []))];
    const link = this.#open.flatMap((open) => open.link ?? []).at(-1);
    const text = decode(source);
    const last = this.spans.at(-1);
    if (last && !last.mention && !mention && last.link === link && String(last.styles ?? []) === String(styles))
      last.text += text;
    else
      this.spans.push({
        text,
        ...(styles.length > 0 && { styles }),
        ...(link && { link }),
        ...(mention && { mention }),
      });
  }
}

function toLink(source: string): string | undefined {
  const url = decode(source).trim();
  return LINKABLE.test(url) && URL.canParse(url) ? url : undefined;
}

function decode(source: string): string {
  return source
    .replaceAll(`<${DATA_FOLLOWS}`, "<")
    .replace(/&(lt|gt|amp|quot|#\d{1,7}|#x[\da-fA-F]{1,6});/g, (whole, name: string) => {
      const code = Number(name.replace("#", "0"));
      return ENTITIES[name] ?? (code > 0 && code <= 0x10ffff ? String.fromCodePoint(code) : whole);
    })
    .replace(/\p{Surrogate}|\0/gu, "\ufffd");
}
