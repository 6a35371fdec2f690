import { startHttpServer } from "@stepgate/test-support";
import { onTestFinished } from "vitest";
import { WebSocketServer } from "ws";
import { rateLimit } from "./rate-limit.js";

// Follows Slack's documentation of the Web API and Socket Mode. It is not a recording of the real service.

const CHANNELS = { C0000001: "C0000001", C0000002: "C0000002", "#ops": "C0000002" };
const unescapeText = (text) => text.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&");

function need(condition, error = "invalid_blocks") {
  if (!condition) throw { ok: false, error };
}

const within = (text, limit) => typeof text === "string" && text.length >= 1 && text.length <= limit;

function readElement(element) {
  need(Object.keys(element.style ?? {}).every((name) => ["bold", "italic", "strike", "code"].includes(name)));
  if (element.type === "text" || element.type === "link") {
    need(within(element.text, Infinity) && (element.type === "text" || URL.canParse(element.url)));
    return element.text;
  }
  const id = {
    user: element.user_id,
    channel: element.channel_id,
    usergroup: element.usergroup_id,
    broadcast: element.range,
  };
  need(id[element.type]);
  return `[${element.type} ${id[element.type]}]`;
}

/** The text as a reader sees it. */
function readBlock(block) {
  if (block.type === "section") {
    need(block.text.type === "plain_text" && within(block.text.text, 3000));
    return unescapeText(block.text.text);
  }
  need(block.elements?.length > 0);
  if (block.type === "actions") {
    for (const { type, text, value, action_id } of block.elements)
      need(
        type === "button" &&
          text.type === "plain_text" &&
          within(text.text, 75) &&
          within(value, 2000) &&
          within(action_id, 255),
      );
    need(new Set(block.elements.map(({ action_id }) => action_id)).size === block.elements.length);
    return "";
  }
  need(block.type === "rich_text");
  need(block.elements.every(({ type }) => /^rich_text_(section|quote|preformatted)$/.test(type)));
  return block.elements.flatMap(({ elements }) => elements.map(readElement)).join("");
}

/** Throws what Slack would refuse. */
export function readMessage({ text: fallback, blocks }) {
  need(within(fallback, 4000), fallback ? "msg_too_long" : "no_text");
  need(blocks.length <= 50);
  need(JSON.stringify(blocks).length < 13_200, "msg_blocks_too_long");
  const buttons = blocks.flatMap(({ type, elements }) => (type === "actions" ? elements : []));
  return { fallback, blocks, buttons, text: blocks.map(readBlock).join("\n").trim() };
}

export async function startSlack({ limited = false } = {}) {
  const [posts, updates] = [rateLimit([1, 1]), rateLimit([50, 60])];
  const limits = { "chat.postMessage": ({ channel }) => posts(CHANNELS[channel]), "chat.update": () => updates() };
  const [botToken, appToken] = ["xoxb-slack-secret", "xapp-slack-secret"];
  const tickets = new Set();
  const fake = { botToken, appToken, messages: [], ephemerals: [], calls: [], faults: {}, acks: [], connections: 0 };
  const content = (body) => readMessage({ text: body.text, blocks: JSON.parse(body.blocks ?? "[]") });
  const methods = {
    "auth.test": () => ({ team: "Acme", user: "stepgate" }),
    "apps.connections.open"() {
      const ticket = `/link/${crypto.randomUUID()}`;
      tickets.add(ticket);
      return { url: url.replace("http", "ws") + ticket };
    },
    "chat.postMessage"(body) {
      const channel = CHANNELS[body.channel];
      need(channel, "channel_not_found");
      // The zero at the end is lost if anyone takes this for a number.
      const ts = `1700000000.${String(fake.messages.length + 1).padStart(5, "0")}0`;
      fake.messages.push({ channel, ts, ...content(body) });
      return { channel, ts };
    },
    "chat.update"(body) {
      const message = fake.messages.find(({ channel, ts }) => channel === body.channel && ts === body.ts);
      need(message, "message_not_found");
      Object.assign(message, content(body));
    },
    "chat.postEphemeral"({ channel, user, text }) {
      need(CHANNELS[channel], "channel_not_found");
      fake.ephemerals.push({ user, text });
    },
  };

  const { url, server } = await startHttpServer(async (request, response) => {
    const method = request.url.replace("/api/", "");
    const body = Object.fromEntries(new URLSearchParams(request.body));
    fake.calls.push({ method, body, at: Date.now() });
    let reply = fake.faults[method]?.shift();
    if (typeof reply === "function") return reply(response);
    const wait = limited && limits[method]?.(body);
    if (wait) return response.writeHead(429, { "retry-after": wait }).end('{"ok":false,"error":"ratelimited"}');
    try {
      const token = request.headers.authorization?.replace("Bearer ", "");
      need(methods[method], "unknown_method");
      need([botToken, appToken].includes(token), "invalid_auth");
      need(token === (method === "apps.connections.open" ? appToken : botToken), "not_allowed_token_type");
      reply ??= { ok: true, ...methods[method](body) };
    } catch (thrown) {
      if (thrown instanceof Error) throw thrown;
      reply = thrown;
    }
    await fake.beforeReply?.(method);
    response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(reply));
  });

  const sockets = new WebSocketServer({ server, verifyClient: ({ req }) => tickets.delete(req.url) });
  sockets.on("connection", (socket) => {
    fake.connections += 1;
    socket.on("message", (data) => fake.acks.push(JSON.parse(String(data)).envelope_id));
    socket.send(JSON.stringify({ type: "hello", num_connections: sockets.clients.size }));
  });
  const drop = () => {
    for (const socket of sockets.clients) socket.terminate();
  };
  onTestFinished(drop);

  return Object.assign(fake, {
    sockets: sockets.clients,
    drop,
    settings: (channel_id = "C0000001") => ({ bot_token: botToken, channel_id, api_url: `${url}/api` }),
    route: (channel_id?) => ({ channel: "slack", slack: { ...fake.settings(channel_id), app_token: appToken } }),
    callsOf: (name) => fake.calls.filter(({ method }) => method === name),
    /** To the newest connection. Slack picks any one. */
    push: (frame) => [...sockets.clients].at(-1).send(JSON.stringify(frame)),
    /** Gives the envelope. */
    click(message, label, userId) {
      const payload = {
        type: "block_actions",
        user: { id: userId, username: "sam" },
        channel: { id: message.channel },
        container: { type: "message", channel_id: message.channel, message_ts: message.ts },
        actions: [message.buttons.find(({ text }) => text.text === label)],
      };
      const envelope = {
        type: "interactive",
        envelope_id: crypto.randomUUID(),
        payload,
        accepts_response_payload: false,
      };
      fake.push(envelope);
      return envelope;
    },
  });
}
