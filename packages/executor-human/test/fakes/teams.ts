import { startHttpServer } from "@stepgate/test-support";
import { rateLimit } from "./rate-limit.js";

/** A Workflows webhook, by its documentation: 202 for a card of the right shape and size. */
export async function startTeams({ limited = false } = {}) {
  const limit = rateLimit([4, 1]);
  const fake = { cards: [], faults: [] };
  const { url, requests } = await startHttpServer(({ url, headers, body }, response) => {
    const fault = fake.faults.shift();
    if (fault) return fault(response);
    if (limited && limit()) return response.writeHead(429).end();
    if (!url.endsWith("sig=teams-secret")) return response.writeHead(401).end(`No workflow at ${url}`);
    if (Buffer.byteLength(body) > 20_000) return response.writeHead(413).end();
    const {
      type,
      attachments: [{ contentType, content }],
    } = JSON.parse(body);
    const isCard =
      headers["content-type"] === "application/json" &&
      type === "message" &&
      contentType === "application/vnd.microsoft.card.adaptive" &&
      content.type === "AdaptiveCard" &&
      content.body.every(
        ({ type, inlines }) => type === "RichTextBlock" && inlines.every((run) => run.type === "TextRun" && run.text),
      );
    if (!isCard) return response.writeHead(400).end();
    const text = content.body.map(({ inlines }) => inlines.map((run) => run.text).join("")).join("\n");
    fake.cards.push({ ...content, text });
    response.writeHead(202).end();
  });
  const route = (sig = "teams-secret") => ({
    channel: "msteams",
    msteams: { webhook_url: `${url}/workflows/1?sig=${sig}` },
  });
  return Object.assign(fake, { requests, route });
}
