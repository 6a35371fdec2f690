import type { HealthFinding, PostedCard } from "@stepgate/core";
import type { Api } from "grammy";
import type { InlineKeyboardMarkup } from "grammy/types";
import { type Card, type Chat, listenerName } from "../chat/chat.js";
import type { Network } from "../chat/network.js";
import type { Turn } from "../chat/pacer.js";
import { withPlainFallback } from "../chat/plain-fallback.js";
import { requireUrl, requireWord } from "../chat/require-setting.js";
import { pollClicks } from "./poll-clicks.js";
import { isRefusal, telegramApi } from "./telegram-api.js";
import { toTelegramHtml, toTelegramPlain } from "./telegram-text.js";

const GAP_MS = 1_000;

interface TelegramSettings {
  readonly bot_token?: string;
  readonly chat_id?: string;
  readonly api_url?: string;
}

interface Extras {
  readonly parse_mode?: "HTML";
  readonly link_preview_options: { readonly is_disabled: true };
  readonly reply_markup?: InlineKeyboardMarkup;
}

export function telegramChat(settings: TelegramSettings, path: string, network: Network, hasButtons: boolean): Chat {
  const token = requireWord(settings.bot_token, `${path}.bot_token`);
  const address = requireWord(settings.chat_id, `${path}.chat_id`);
  const url = requireUrl(settings.api_url ?? "https://api.telegram.org", `${path}.api_url`);
  const call = telegramApi(token, url, network);
  // An edit counts as a message.
  const callInTurn = <Result>(turn: Turn, use: (api: Api) => Promise<Result>, signal?: AbortSignal): Promise<Result> =>
    network.pacer([url, token, address], GAP_MS).run(turn, () => call(use, { signal }));

  return {
    address,
    listenerName: listenerName("telegram", token),
    listen: (listener) => pollClicks(call, listener),

    send(card, turn, signal): Promise<PostedCard> {
      const write = writerOf(card);
      let moved: string | undefined;
      const post = async (api: Api): Promise<PostedCard> => {
        try {
          const { message_id } = await write((text, extras) => api.sendMessage(moved ?? address, text, extras));
          return { messageId: String(message_id), address: moved };
        } catch (error) {
          // A group gets a new id when it becomes a supergroup.
          const newId = isRefusal(error) ? error.parameters.migrate_to_chat_id : undefined;
          if (newId === undefined || moved) throw error;
          moved = String(newId);
          return post(api);
        }
      };
      return callInTurn(turn, post, signal);
    },

    edit({ messageId, address: chat = address }, card, turn): Promise<void> {
      const write = writerOf(card);
      return callInTurn(turn, async (api): Promise<void> => {
        try {
          await write((text, extras) => api.editMessageText(chat, Number(messageId), text, extras));
        } catch (error) {
          if (!isRefusal(error, /message is not modified/)) throw error;
        }
      });
    },

    checkHealth: (signal) =>
      call(
        async (api): Promise<HealthFinding> => {
          const { username } = await api.getMe();
          await api.getChat(address);
          if (!hasButtons || !(await api.getWebhookInfo()).url)
            return { status: "ok", message: `The bot @${username} can reach its chat.` };
          const message = `The bot @${username} has a webhook, so clicks cannot be polled. Give Stepgate a bot of its own.`;
          return { status: "error", message };
        },
        { signal },
      ),
  };
}

function writerOf(card: Card): <Result>(request: (text: string, extras: Extras) => Promise<Result>) => Promise<Result> {
  const buttons = (card.buttons ?? []).map(({ id, label }) => ({ text: label, callback_data: `${id}:${card.token}` }));
  // Options get a row each, because a phone cuts labels that share one.
  const rows = buttons.length > 2 ? buttons.map((button) => [button]) : [buttons];
  // An edit that names no keyboard removes it.
  const extras: Extras = {
    link_preview_options: { is_disabled: true },
    ...(buttons.length > 0 && { reply_markup: { inline_keyboard: rows } }),
  };
  const write = withPlainFallback((error) => isRefusal(error, /\(400: .*(entit|too long)/i));
  return (request) =>
    write((withMarkup) =>
      withMarkup
        ? request(toTelegramHtml(card), { ...extras, parse_mode: "HTML" })
        : request(toTelegramPlain(card), extras),
    );
}
