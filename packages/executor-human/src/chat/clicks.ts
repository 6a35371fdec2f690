import type { BackgroundService, ExecutorHost, Wait, WaitAnswer } from "@stepgate/core";
import { dataOf } from "../approval/approval-data.js";
import { type Chat, type Click, type ClickHandler, type Listener, updateTurn } from "./chat.js";
import { messageOf } from "./chat-error.js";
import type { Messenger, Receipt } from "./messenger.js";

type Handled = Awaited<ReturnType<ClickHandler>>;

/** One service for each bot, however many chats it serves. */
export function listenForClicks(messenger: Messenger, host: ExecutorHost): BackgroundService[] {
  const listeners = new Map<string, Listener>();
  for (const route of messenger.routes.all()) {
    try {
      const { listener } = route.open();
      if (listener) listeners.set(listener.name, listener);
    } catch (error) {
      host.logger.warn(`Approvals cannot go to ${route.path}. ${messageOf(error)}`);
    }
  }
  return [...listeners.values()].map(({ name, exclusive, listen }) => ({
    name,
    exclusive,
    run: (signal) => listen((click) => handleClick(click, name, messenger, host), host.logger, signal),
  }));
}

async function handleClick(click: Click, listener: string, messenger: Messenger, host: ExecutorHost): Promise<Handled> {
  const only = (reply: string): Handled => ({ reply, refresh: async () => {} });
  const wait = await host.getWait(click.token);
  if (!wait) return only("This approval is not known here. It may belong to another Stepgate that uses the same bot.");
  const chat = chatOf(wait, messenger);
  // A client can send any button data from any chat that the bot is in.
  const expected = [chat?.address, (wait.receipt as Receipt | null)?.chat].map((name) => name?.toLowerCase());
  if (chat?.listener?.name !== listener || !click.chatNames.some((name) => expected.includes(name.toLowerCase()))) {
    host.logger.warn(`Refused a ${click.via} click by ${click.senderId}, from another chat than the approval's.`, {
      run_id: wait.run_id,
    });
    return only("This approval belongs to another chat.");
  }

  let sender: Pick<WaitAnswer, "user" | "guest">;
  try {
    sender = identify(click, host);
  } catch (error) {
    // The sender might be the viewer whose id cannot be read.
    host.logger.error(`Refused a ${click.via} click, because auth.users cannot be read. ${messageOf(error)}`);
    return only("Stepgate cannot read its list of users. Ask an operator to look at its log.");
  }
  const result = await host.answer(click.token, { value: { decision: click.decision }, via: click.via, ...sender });
  if (result.outcome === "unknown" || result.outcome === "refused") return only(result.message);
  // `onWaitClosed` updates the recorded message. A crash or a lost reply can have left a second one.
  const isRecorded = (result.wait.receipt as Receipt | null)?.message_id === click.messageId;
  if (result.outcome === "settled" && isRecorded) return only(result.message);
  return { reply: result.message, refresh: () => refresh(result.wait, click, chat, messenger, host) };
}

/** Edits can cross, so this goes on until what it showed last is what is stored. */
async function refresh(from: Wait, click: Click, chat: Chat, messenger: Messenger, host: ExecutorHost): Promise<void> {
  for (let wait: Wait | undefined = from; wait; ) {
    const shown: Wait = wait;
    await chat.update?.(
      { message_id: click.messageId, chat: click.chatNames[0] },
      messenger.cardOf(shown),
      updateTurn(),
    );
    if (shown.status !== "open") return;
    wait = await host.getWait(click.token);
    if (wait?.status === "open" && dataOf(wait).votes.length === dataOf(shown).votes.length) return;
  }
}

function chatOf(wait: Wait, messenger: Messenger): Chat | undefined {
  try {
    return messenger.routeOf(wait)?.open();
  } catch {
    // A route that cannot be read is not the one that is being listened to.
    return undefined;
  }
}

function identify({ via, senderId, senderName }: Click, host: ExecutorHost): Pick<WaitAnswer, "user" | "guest"> {
  const user = host.users.find((candidate) => candidate[`${via}_id`] === senderId);
  // The id keeps a guest who takes a user's name from reading as that user.
  return user ? { user: user.name } : { guest: `${senderName} (${via} ${senderId})` };
}
