import { hex, replaceEach } from "../values/printing.js";

/** Leaves only letters, digits and `-._~`. Half a surrogate pair has no UTF-8 form, and becomes U+FFFD. */
export function percentEncode(text: string): string {
  const encoded = encodeURIComponent(text.replace(/\p{Surrogate}/gu, "\ufffd"));
  return replaceEach(encoded, /[!'()*]/g, (character) => `%${hex(character.charCodeAt(0), 2).toUpperCase()}`);
}

export function escapeSlack(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

/** Uses only entities that Telegram knows. Jinja2's own filter writes a double quote as `&#34;`. */
export function escapeHtml(text: string, doubleQuote = "&quot;"): string {
  return escapeSlack(text).replaceAll('"', doubleQuote).replaceAll("'", "&#39;");
}

/** Braces too, because an Adaptive Card fills in `{{DATE(…)}}`. The rest only mean something where a line starts. */
export function escapeMarkdown(text: string): string {
  return text
    .replace(/[\\`*_~[\]()<>&|{}]|!$/g, "\\$&")
    .replace(/^([ \t]*)([-+#=]|\.(?!\S))/gm, "$1\\$2")
    .replace(/^([ \t]*\d+)\.(?!\S)/gm, "$1\\.");
}
