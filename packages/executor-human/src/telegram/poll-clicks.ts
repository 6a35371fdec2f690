import { setTimeout as sleep } from "node:timers/promises";
import { type ApprovalClick, type ApprovalListener, isStepgateError } from "@stepgate/core";
import type { CallbackQuery, Update } from "grammy/types";
import { messageOf } from "../chat/chat-error.js";
import { cutText } from "../markup/span.js";
import type { TelegramCall } from "./telegram-api.js";

const POLL_SECONDS = 25;
const SHORTEST_EMPTY_POLL_MS = 500;
const MAX_REPLY_LENGTH = 200;

/** Long polling. It throws on a 409 or an outage, and the engine starts it again after a growing pause. */
export async function pollClicks(call: TelegramCall, { onClick, logger, signal }: ApprovalListener): Promise<void> {
  const followUps = new Set<Promise<void>>();
  const followUp = (work: Promise<unknown>): void => {
    const tracked: Promise<void> = work
      .catch((error: unknown) => logger.warn(`A Telegram click got no visible answer. ${messageOf(error)}`))
      .then(() => void followUps.delete(tracked));
    followUps.add(tracked);
  };
  let offset: number | undefined;
  try {
    while (!signal.aborted) {
      const updates = await fetchUpdates(call, offset, signal);
      if (!updates) continue;
      for (const { callback_query: query } of updates) {
        if (!query) continue;
        const click = readClick(query);
        // The next offset confirms this click, so it is stored first. If that fails, Telegram sends it again.
        const handled = click && (await onClick(click));
        const text = cutText(handled?.reply ?? "This button is not a Stepgate approval.", MAX_REPLY_LENGTH);
        followUp(call((api) => api.answerCallbackQuery(query.id, { text, show_alert: true })));
      }
      // An empty poll has confirmed everything. The offset is then dropped, since after a quiet week ids start anywhere.
      offset = updates.length > 0 ? Math.max(...updates.map(({ update_id }) => update_id)) + 1 : undefined;
    }
  } catch (error) {
    if (!signal.aborted) throw error;
  } finally {
    await Promise.all(followUps);
  }
}

/** Undefined after a 429, which has confirmed nothing. */
async function fetchUpdates(
  call: TelegramCall,
  offset: number | undefined,
  signal: AbortSignal,
): Promise<Update[] | undefined> {
  const began = Date.now();
  try {
    const updates = await call(
      (api) => api.getUpdates({ offset, timeout: POLL_SECONDS, allowed_updates: ["callback_query"] }),
      { signal, timeoutSeconds: POLL_SECONDS + 10 },
    );
    // A proxy that does not hold the request open must not make this spin.
    if (updates.length === 0)
      await sleep(Math.max(0, began + SHORTEST_EMPTY_POLL_MS - Date.now()), undefined, { signal });
    return updates;
  } catch (error) {
    if (!isStepgateError(error) || error.retryAfterSeconds === undefined) throw error;
    return sleep(Math.max(1, error.retryAfterSeconds) * 1000, undefined, { signal });
  }
}

function readClick({ data = "", from, message }: CallbackQuery): ApprovalClick | undefined {
  const [, button, token] = /^([\w-]+):([\w-]+)$/.exec(data) ?? [];
  if (!button || !token || !message) return undefined;
  const { id, username } = message.chat;
  return {
    token,
    button,
    senderId: String(from.id),
    senderName: from.username ? `@${from.username}` : from.first_name,
    addresses: username ? [String(id), `@${username}`] : [String(id)],
    messageId: String(message.message_id),
  };
}
