import type { ApprovalChannel, ApprovalClick, BackgroundService, ExecutorHost, Wait, WaitAnswer } from "@stepgate/core";
import { valueAt } from "@stepgate/core/host";
import { dataOf } from "../approval/approval-data.js";
import { messageOf } from "../chat/chat-error.js";
import { BUTTONS } from "./approval-card.js";
import type { Messenger, Receipt } from "./messenger.js";
import type { Route } from "./routes.js";

/** One service for each listener, however many routes it serves. */
export function listenForClicks(messenger: Messenger, host: ExecutorHost): BackgroundService[] {
  const services = new Map<string, BackgroundService>();
  for (const route of messenger.routes.all()) {
    try {
      const channel = route.open();
      const name = listenerOf(route);
      const run = (signal: AbortSignal): Promise<void> => new Clicks(route, messenger, host).listen(channel, signal);
      if (channel.listen) services.set(`${route.via} ${name}`, { name, exclusive: channel.exclusive ?? true, run });
    } catch (error) {
      host.logger.warn(`Approvals cannot go to ${route.path}. ${messageOf(error)}`);
    }
  }
  return [...services.values()];
}

function listenerOf(route: Route): string {
  return route.open().listenerName ?? route.path;
}

/** The clicks that one listener brings. */
class Clicks {
  readonly #refreshes = new Set<Promise<void>>();

  constructor(
    private readonly route: Route,
    private readonly messenger: Messenger,
    private readonly host: ExecutorHost,
  ) {}

  async listen(channel: ApprovalChannel, signal: AbortSignal): Promise<void> {
    try {
      await channel.listen?.({
        signal,
        logger: this.host.logger,
        onClick: async (click) => ({ reply: await this.#take(click) }),
      });
    } finally {
      await Promise.all(this.#refreshes);
    }
  }

  /** Gives the reply. */
  async #take(click: ApprovalClick): Promise<string> {
    const { host } = this;
    const { via } = this.route;
    const { token, button: decision, comment, senderId } = click;
    if (typeof token !== "string" || !BUTTONS.some(({ id }) => id === decision))
      return "This button is not a Stepgate approval.";
    if (typeof senderId !== "string" || senderId === "") {
      host.logger.error(`Refused a ${via} click, because the channel gave no senderId as text.`);
      return "Stepgate cannot tell who you are. Ask an operator to look at its log.";
    }
    const wait = await host.getWait(token);
    if (!wait) return "This approval is not known here. It may belong to another Stepgate that uses the same bot.";
    const channel = this.#channelOf(wait, click);
    if (!channel) {
      host.logger.warn(`Refused a ${via} click by ${senderId}, from another chat than the approval's.`, {
        run_id: wait.run_id,
      });
      return "This approval belongs to another chat.";
    }

    let sender: Pick<WaitAnswer, "user" | "guest">;
    try {
      sender = this.#identify(click);
    } catch (error) {
      // The sender might be the viewer whose id cannot be read.
      host.logger.error(`Refused a ${via} click, because auth.users cannot be read. ${messageOf(error)}`);
      return "Stepgate cannot read its list of users. Ask an operator to look at its log.";
    }
    const result = await host.answer(token, { value: { decision, ...(comment && { comment }) }, via, ...sender });
    if (result.outcome === "unknown" || result.outcome === "refused") return result.message;
    // `onWaitClosed` updates the recorded message. A crash or a lost reply can have left a second one.
    const receipt = result.wait.receipt as Receipt | null;
    const messageId = click.messageId ?? receipt?.message_id;
    if (messageId === undefined || (result.outcome === "settled" && messageId === receipt?.message_id))
      return result.message;
    const refreshing: Promise<void> = this.#refresh(
      result.wait,
      channel,
      messageId,
      click.addresses?.[0] ?? receipt?.chat,
    )
      .catch((error: unknown) => host.logger.warn(`A ${via} click was not shown on its message. ${messageOf(error)}`))
      .then(() => void this.#refreshes.delete(refreshing));
    this.#refreshes.add(refreshing);
    return result.message;
  }

  /** The approval's channel, if the click came from it. A client can send any button data from any chat that the bot is in. */
  #channelOf(wait: Wait, { addresses = [] }: ApprovalClick): ApprovalChannel | undefined {
    try {
      const route = this.messenger.routeOf(wait);
      if (route?.via !== this.route.via || listenerOf(route) !== listenerOf(this.route)) return undefined;
      const channel = route.open();
      const expected = [channel.address, (wait.receipt as Receipt | null)?.chat].map((name) => name?.toLowerCase());
      const isThere = channel.address === undefined || addresses.some((name) => expected.includes(name.toLowerCase()));
      return isThere ? channel : undefined;
    } catch {
      // A route that cannot be read is not the one that is being listened to.
      return undefined;
    }
  }

  #identify({ senderId, senderName = "someone" }: ApprovalClick): Pick<WaitAnswer, "user" | "guest"> {
    const { via } = this.route;
    const [user, other] = this.host.users.filter(({ ids }) => valueAt(ids, [via]) === senderId);
    if (other) throw new Error(`${user?.name} and ${other.name} have the same ${via} id. Give each their own.`);
    // The id keeps a guest who takes a user's name from reading as that user.
    return user ? { user: user.name } : { guest: `${senderName} (${via} ${senderId})` };
  }

  /** Edits can cross, so this goes on until what it showed last is what is stored. */
  async #refresh(from: Wait, channel: ApprovalChannel, messageId: string, address: string | undefined): Promise<void> {
    for (let wait: Wait | undefined = from; wait; ) {
      const shown: Wait = wait;
      await channel.update?.({ messageId, address }, this.messenger.cardOf(shown), this.messenger.updateDelivery());
      if (shown.status !== "open") return;
      wait = await this.host.getWait(shown.token);
      if (wait?.status === "open" && dataOf(wait).votes.length === dataOf(shown).votes.length) return;
    }
  }
}
