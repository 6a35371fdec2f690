import { startHttpServer } from "@stepgate/test-support";
import { rateLimit } from "./rate-limit.js";

// Follows the Bot API's documentation. It is not a recording of the real service.

const TAGS = "b strong i em u ins s strike del a code pre blockquote tg-spoiler tg-emoji tg-time".split(" ");
const ENTITIES = { lt: "<", gt: ">", amp: "&", quot: '"' };

export const refusal = (error_code, description, parameters?) => ({ ok: false, error_code, description, parameters });
const badRequest = (why) => refusal(400, `Bad Request: ${why}`);

/** The text as a reader sees it. Throws what Telegram would refuse. */
export function parseHtml(html) {
  const open: string[] = [];
  let text = "";
  for (const [token, closing, tag, entity] of html.matchAll(
    /<(\/?)([\w-]+)(?: href="[^"<>]*")?>|&(#?\w+);|[^<>&]+|./gs,
  )) {
    if (tag) {
      const misplaced = closing
        ? open.pop() !== tag
        : open.includes("code") || (tag === "blockquote" && open.includes(tag));
      if (!TAGS.includes(tag) || misplaced) throw badRequest(`can't parse entities: unexpected ${token}`);
      if (!closing) open.push(tag);
    } else if (entity && ENTITIES[entity]) text += ENTITIES[entity];
    else if (entity?.startsWith("#")) text += String.fromCodePoint(Number(entity.replace("#", "0")));
    else if (/^[<>&]/.test(token)) throw badRequest(`can't parse entities: unescaped ${token}`);
    else text += token;
  }
  if (open.length > 0) throw badRequest("can't parse entities: can't find end tag");
  return text;
}

function readMessage({ text: html, parse_mode, reply_markup }) {
  if (/\p{Surrogate}/u.test(html)) throw badRequest("text must be encoded in UTF-8");
  const text = (parse_mode === "HTML" ? parseHtml(html) : html).trim();
  if (text === "") throw badRequest("message text is empty");
  if (text.length > 4096) throw badRequest("message is too long");
  const buttons = reply_markup?.inline_keyboard.flat() ?? [];
  if (buttons.some(({ callback_data }) => !callback_data || Buffer.byteLength(callback_data) > 64))
    throw badRequest("BUTTON_DATA_INVALID");
  return { html, text, buttons };
}

export async function startTelegram({
  token = "4242:telegram-secret",
  chats = ["-1001000001", "-1001000002"],
  limited = false,
} = {}) {
  const limit = rateLimit([1, 1], [20, 60]);
  const fake = {
    token,
    messages: [],
    /** The texts of answerCallbackQuery, by query. */
    answers: new Map(),
    calls: [],
    /** Replies to give once, by method, before behaving again. A function gets the response. */
    faults: {},
    /** Holds every request until it resolves. */
    delay: undefined,
    webhook: "",
    conflicts: 0,
    updates: [],
    nextUpdateId: 5000,
    // Left by whatever used the bot before.
    allowed: ["message"],
    poll: undefined,
  };
  const queries = new Set();
  const requireChat = (id) => {
    if (!chats.includes(String(id))) throw badRequest("chat not found");
    return String(id);
  };
  const methods = {
    getMe: () => ({ id: 4242, is_bot: true, username: "gate_bot" }),
    getChat: ({ chat_id }) => ({ id: Number(requireChat(chat_id)) }),
    getWebhookInfo: () => ({ url: fake.webhook }),
    sendMessage(body) {
      const message = { chat: requireChat(body.chat_id), id: fake.messages.length + 1, ...readMessage(body) };
      fake.messages.push(message);
      return { message_id: message.id, chat: { id: Number(message.chat) } };
    },
    editMessageText(body) {
      const message = fake.messages.find(({ chat, id }) => chat === String(body.chat_id) && id === body.message_id);
      if (!message) throw badRequest("message to edit not found");
      const edited = { ...message, ...readMessage(body) };
      if (JSON.stringify(edited) === JSON.stringify(message)) throw badRequest("message is not modified");
      return { message_id: Object.assign(message, edited).id };
    },
    answerCallbackQuery({ callback_query_id: id, text = "" }) {
      if (text.length > 200) throw badRequest("MESSAGE_TOO_LONG");
      if (!queries.delete(id)) throw badRequest("query is too old and response timeout expired or query ID is invalid");
      fake.answers.set(id, text);
      return true;
    },
    getUpdates({ offset = 0, timeout = 0, allowed_updates }, response) {
      if (fake.webhook) throw refusal(409, "Conflict: can't use getUpdates method while webhook is active");
      fake.displacePoll();
      fake.allowed = allowed_updates ?? fake.allowed;
      fake.updates = fake.updates.filter(({ update_id }) => update_id >= offset);
      if (timeout === 0 || (fake.updates.length > 0 && fake.allowed.includes("callback_query"))) return fake.updates;
      return new Promise((resolve, reject) => {
        const poll = { offset, resolve, reject };
        fake.poll = poll;
        response.once("close", () => {
          if (fake.poll === poll) fake.poll = undefined;
        });
      });
    },
  };

  const { url } = await startHttpServer(async (request, response) => {
    const [, given, method] = /^\/bot([^/]*)\/(\w+)$/.exec(request.url) ?? [];
    const body = JSON.parse(request.body || "{}");
    fake.calls.push({ method, body, at: Date.now() });
    await fake.delay;
    let reply = fake.faults[method]?.shift();
    if (typeof reply === "function") return reply(response);
    try {
      if (given !== token) throw refusal(401, "Unauthorized");
      if (!methods[method]) throw refusal(404, "Not Found");
      const retry_after = limited && /^(sendMessage|editMessageText)$/.test(method) && limit(String(body.chat_id));
      if (retry_after) throw refusal(429, `Too Many Requests: retry after ${retry_after}`, { retry_after });
      reply ??= { ok: true, result: await methods[method](body, response) };
    } catch (thrown) {
      if (thrown instanceof Error) throw thrown;
      reply = thrown;
    }
    const wait = reply.parameters?.retry_after;
    response.writeHead(reply.error_code ?? 200, {
      "content-type": "application/json",
      ...(wait && { "retry-after": wait }),
    });
    response.end(JSON.stringify(reply));
  });

  return Object.assign(fake, {
    url,
    settings: (chat_id = chats[0]) => ({ bot_token: token, chat_id, api_url: url }),
    route: (chat_id = chats[0]) => ({ channel: "telegram", telegram: fake.settings(chat_id) }),
    callsOf: (name) => fake.calls.filter(({ method }) => method === name),
    /** As a newer poll does. */
    displacePoll() {
      if (!fake.poll) return;
      fake.conflicts += 1;
      fake.poll.reject(refusal(409, "Conflict: terminated by other getUpdates request"));
      fake.poll = undefined;
    },
    /** Ends the open poll, as its timeout or a new update does. */
    endPoll() {
      const { poll } = fake;
      fake.poll = undefined;
      poll?.resolve(fake.updates.filter(({ update_id }) => update_id >= poll.offset));
    },
    /** Gives the query's id. Pass a copy of a message to press a button that has since been removed. */
    click(message, label, userId, data = message.buttons.find(({ text }) => text === label).callback_data) {
      const id = crypto.randomUUID();
      queries.add(id);
      const from = { id: userId, is_bot: false, first_name: "Sam" };
      const on = { message_id: message.id, date: 1, chat: { id: Number(message.chat), type: "supergroup" } };
      fake.updates.push({
        update_id: fake.nextUpdateId++,
        callback_query: { id, from, message: on, chat_instance: "1", data },
      });
      if (fake.allowed.includes("callback_query")) fake.endPoll();
      return id;
    },
  });
}
