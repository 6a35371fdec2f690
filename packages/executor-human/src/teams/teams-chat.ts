import type { ApprovalChannelSetup, HealthFinding, JsonObject, PostedCard } from "@stepgate/core";
import type { Card, Chat } from "../chat/chat.js";
import { statusError } from "../chat/chat-error.js";
import type { Network } from "../chat/network.js";
import { requireUrl } from "../chat/require-setting.js";
import { cut, type Span } from "../markup/span.js";

/** Teams refuses a card at 28 KB by its own count, which is well above the bytes that were sent. */
const MAX_BODY_BYTES = 14_000;
const GAP_MS = 250;

/** A workflow's webhook can neither report a click nor change a card, so the card links to the approval's page. */
export function teamsChat(
  settings: { readonly webhook_url?: string },
  { path, pageUrl }: ApprovalChannelSetup,
  network: Network,
): Chat {
  const url = requireUrl(settings.webhook_url, `${path}.webhook_url`);
  // A missing address should show now, and not with the first card.
  pageUrl("");
  return {
    send: (card, turn, signal) =>
      network.pacer([url], GAP_MS).run(turn, async (): Promise<PostedCard> => {
        const [headers, body] = [
          { "content-type": "application/json" },
          JSON.stringify(toMessage(card, pageUrl(card.token ?? ""))),
        ];
        const reply = await network.post({ service: "Teams", url, headers, body, signal });
        if (!reply.ok) throw statusError("Teams", reply, "Check webhook_url, and that its workflow is on.");
        return {};
      }),
    checkHealth: async (): Promise<HealthFinding> => ({
      status: "ok",
      message: "The addresses are well formed. Teams was not contacted, because that would post a card.",
    }),
  };
}

function toMessage({ body, footer }: Card, url: string): JsonObject {
  const content = {
    type: "AdaptiveCard",
    version: "1.2",
    body: [...toBlocks(cut(body, MAX_BODY_BYTES, measure)), ...toBlocks(footer)],
    actions: [{ type: "Action.OpenUrl", title: "Review and decide", url }],
  };
  const attachment = { contentType: "application/vnd.microsoft.card.adaptive", contentUrl: null, content };
  return { type: "message", attachments: [attachment] };
}

/** A block for each line. Its text runs, unlike a TextBlock, are not read as Markdown. */
function toBlocks(spans: readonly Span[]): JsonObject[] {
  const lines: JsonObject[][] = [[]];
  for (const span of spans) {
    for (const [index, text] of span.text.split(/\r?\n/).entries()) {
      if (index > 0) lines.push([]);
      if (text !== "") lines.at(-1)?.push(toRun({ ...span, text }));
    }
  }
  return lines.flatMap((inlines, index) =>
    inlines.length === 0
      ? []
      : [{ type: "RichTextBlock", spacing: lines[index - 1]?.length ? "None" : "Medium", inlines }],
  );
}

function toRun({ text, styles = [], link }: Span): JsonObject {
  return {
    type: "TextRun",
    // A card fills in `{{DATE(…)}}` even here, unless something invisible breaks it up.
    text: text.replace(/\{\{(?=DATE|TIME)/g, "{\u200b{"),
    ...(styles.includes("bold") && { weight: "Bolder" }),
    ...(styles.includes("italic") && { italic: true }),
    ...(styles.includes("strike") && { strikethrough: true }),
    ...((styles.includes("code") || styles.includes("pre")) && { fontType: "Monospace" }),
    ...(link && { selectAction: { type: "Action.OpenUrl", url: link } }),
  };
}

/** At the worst, Teams counts every character outside ASCII as a six-byte escape. */
function measure(span: Span): number {
  if (span.text.length > MAX_BODY_BYTES) return span.text.length;
  return JSON.stringify(toBlocks([span])).replace(/[^ -~]/g, "\\u0000").length;
}
