import { isDeepStrictEqual } from "node:util";
import type { ApprovalChannel, ApprovalClick, BackgroundService, ExecutorHost, Wait, WaitAnswer } from "@stepgate/core";
import { takesDecision, valueAt } from "@stepgate/core/host";
import { dataOf } from "../approval/approval-data.js";
import { messageOf } from "../chat/chat-error.js";
import { isButtonId, readButton } from "./buttons.js";
import type { Messenger, Place } from "./messenger.js";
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
    const { token, button, comment, senderId } = click;
    if (typeof token !== "string" || !isButtonId(button)) return "This button is not a Stepgate approval.";
    if (typeof senderId !== "string" || senderId === "") {
      host.logger.error(`Refused a ${via} click, because the channel gave no senderId as text.`);
      return "Stepgate cannot tell who you are. Ask an operator to look at its log.";
    }
    const wait = await host.getWait(token);
    if (!wait || !takesDecision(wait))
      return "This approval is not known here. It may belong to another Stepgate that uses the same bot.";
    const places = this.messenger.placesOf(wait).filter((place) => this.#cameFrom(place, click));
    if (!places[0]) {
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
    const [channel, posted] = [places[0].route.open(), places.flatMap((place) => place.posted)];
    const messageId = click.messageId ?? posted[0]?.messageId;
    const show = (current: Wait): void => {
      if (messageId !== undefined) this.#show(current, channel, messageId, click.addresses?.[0] ?? posted[0]?.address);
    };
    const meaning = readButton(wait, button);
    if (wait.status === "open" && meaning.kind === "stale") {
      show(wait);
      return "Your click was not counted, because the values have changed. Read the message again, and then click.";
    }
    if (wait.status === "open" && meaning.kind === "needs-page") {
      const url = this.messenger.runUrl(wait);
      return `Approve this on its page${url ? `: ${url}` : ", or with the stepgate command."}\n${meaning.reason}`;
    }
    // An approval that has closed takes no answer, and says how it closed.
    const value = meaning.kind === "answer" ? { ...meaning.answer, ...(comment && { comment }) } : null;
    const result = await host.answer(token, { value, via, ...sender });
    if (result.outcome === "unknown" || result.outcome === "refused") return result.message;
    // `onWaitClosed` updates the recorded messages. A crash or a lost reply can have left another.
    if (result.outcome !== "settled" || !posted.some((message) => message.messageId === messageId)) show(result.wait);
    return result.message;
  }

  /** A client can send any button data from any chat that the bot is in. */
  #cameFrom({ route, posted }: Place, { addresses = [] }: ApprovalClick): boolean {
    try {
      if (route.via !== this.route.via || listenerOf(route) !== listenerOf(this.route)) return false;
      const { address } = route.open();
      const expected = [address, ...posted.map((message) => message.address)].map((name) => name?.toLowerCase());
      return address === undefined || addresses.some((name) => expected.includes(name.toLowerCase()));
    } catch {
      // A route that cannot be read is not the one that is being listened to.
      return false;
    }
  }

  #show(wait: Wait, channel: ApprovalChannel, messageId: string, address: string | undefined): void {
    const warn = (error: unknown): void =>
      this.host.logger.warn(`A ${this.route.via} click was not shown on its message. ${messageOf(error)}`);
    const refreshing: Promise<void> = this.#refresh(wait, channel, messageId, address)
      .catch(warn)
      .then(() => void this.#refreshes.delete(refreshing));
    this.#refreshes.add(refreshing);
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
      if (wait?.status === "open" && isDeepStrictEqual(dataOf(wait).votes, dataOf(shown).votes)) return;
    }
  }
}
