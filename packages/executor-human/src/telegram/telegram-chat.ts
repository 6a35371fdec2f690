import type { HealthFinding } from "@stepgate/core";
import type { InlineKeyboardMarkup } from "grammy/types";
import { BUTTONS, type Card, type Chat, type Listener, listenerName, type Posted } from "../chat/chat.js";
import type { Network } from "../chat/network.js";
import { requireUrl, requireWord } from "../chat/require-setting.js";
import { pollClicks } from "./poll-clicks.js";
import { isRefusal, telegramApi } from "./telegram-api.js";
import { toTelegramHtml, toTelegramPlain } from "./telegram-text.js";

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
  const call = telegramApi(
    token,
    requireUrl(settings.api_url ?? "https://api.telegram.org", `${path}.api_url`),
    network,
  );
  const listener: Listener = {
    name: listenerName("telegram", token),
    exclusive: true,
    listen: (onClick, logger, signal) => pollClicks(call, onClick, logger, signal),
  };

  return {
    address,
    listener: hasButtons ? listener : undefined,

    send: (card, signal) =>
      call(
        async (api): Promise<Posted> => {
          const sendTo = async (chat: string): Promise<string> =>
            String((await write(card, (text, extras) => api.sendMessage(chat, text, extras))).message_id);
          try {
            return { message_id: await sendTo(address) };
          } catch (error) {
            // A group gets a new id when it becomes a supergroup.
            const moved = isRefusal(error) ? error.parameters.migrate_to_chat_id : undefined;
            if (moved === undefined) throw error;
            return { message_id: await sendTo(String(moved)), chat: String(moved) };
          }
        },
        { signal },
      ),

    update: ({ message_id, chat = address }, card) =>
      call(async (api): Promise<void> => {
        try {
          await write(card, (text, extras) => api.editMessageText(chat, Number(message_id), text, extras));
        } catch (error) {
          if (!isRefusal(error, /message is not modified/)) throw error;
        }
      }),

    check: (signal) =>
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

/** Markup that Telegram refuses fails the whole message, which then goes as plain text. */
async function write<Result>(card: Card, request: (text: string, extras: Extras) => Promise<Result>): Promise<Result> {
  const buttons = BUTTONS.map(({ decision, label }) => ({ text: label, callback_data: `${decision}:${card.token}` }));
  // An edit that names no keyboard removes it.
  const extras: Extras = {
    link_preview_options: { is_disabled: true },
    ...(card.token && { reply_markup: { inline_keyboard: [buttons] } }),
  };
  try {
    return await request(toTelegramHtml(card), { ...extras, parse_mode: "HTML" });
  } catch (error) {
    if (!isRefusal(error, /\(400: .*(entit|too long)/i)) throw error;
    return request(toTelegramPlain(card), extras);
  }
}
