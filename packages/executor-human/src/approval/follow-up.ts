import type { ApprovalCard, ExecutorHost, PostedCard, RunContext, Wait } from "@stepgate/core";
import { valueAt } from "@stepgate/core/host";
import { messageOf } from "../chat/chat-error.js";
import type { Span } from "../markup/span.js";
import { GIVE_UP_AFTER_MS, type Messenger, type Place } from "../routing/messenger.js";
import { type ApprovalData, dataOf, type LaterCard } from "./approval-data.js";
import type { Notes } from "./notes.js";

/** A reminder that queued for longer would hold up an escalation. */
const REMIND_WITHIN_MS = 60_000;

interface Tools {
  readonly host: ExecutorHost;
  readonly messenger: Messenger;
  readonly notes: Notes;
  readonly context: RunContext;
}

/** Does what is due for one approval at one time. It records each thing that it does, so a second run repeats none. */
export class FollowUp {
  constructor(
    private wait: Wait,
    private readonly now: string,
    private readonly tools: Tools,
  ) {}

  async run(): Promise<void> {
    // Stored first, so that the added approvers can decide as soon as they are told, and even if they cannot be told.
    await this.#escalate();
    const places = this.tools.messenger.placesOf(this.wait);
    for (const place of places) await this.#tell(place);
    for (const place of places) await this.#remind(place);
  }

  async #escalate(): Promise<void> {
    const isDue = ({ after_seconds }: { after_seconds: number }): boolean =>
      this.#hasPassed(after_seconds, this.wait.created_at);
    const names =
      dataOf(this.wait)
        .escalate?.filter(isDue)
        .flatMap(({ approvers }) => approvers) ?? [];
    if (names.length === 0) return;
    await this.#note(`Escalated to ${[...new Set(names)].join(", ")}.`, (data) => {
      const { approvers, escalate = [], escalated = [] } = data;
      return {
        ...data,
        ...(approvers && { approvers: [...new Set([...approvers, ...names])] }),
        escalate: escalate.filter((level) => !isDue(level)),
        escalated: [...escalated, ...escalate.filter(isDue)],
      };
    });
  }

  async #tell(place: Place): Promise<void> {
    const untold = dataOf(this.wait).escalated?.filter(({ team, told }) => team === place.team && !told) ?? [];
    const names = [...new Set(untold.flatMap(({ approvers }) => approvers))];
    if (names.length === 0) return;
    const mentions = names.flatMap((name, index) => [{ text: index === 0 ? " " : ", " }, this.#mention(name, place)]);
    const heading: Span[] = [{ text: "Escalated to", styles: ["bold"] }, ...mentions];
    await this.#send("escalation", place, heading, GIVE_UP_AFTER_MS, (data, card) => ({
      ...data,
      escalated: data.escalated?.map((level) => (level.team === place.team ? { ...level, told: true } : level)),
      cards: [...(data.cards ?? []), card],
    }));
  }

  async #remind(place: Place): Promise<void> {
    const { remind_seconds: seconds, cards = [] } = dataOf(this.wait);
    const isLastReminder = ({ purpose, team }: LaterCard): boolean => purpose === "reminder" && team === place.team;
    const last = cards.find(isLastReminder);
    if (seconds === undefined || !this.#hasPassed(seconds, last?.at ?? this.wait.created_at)) return;
    // An escalation that has just been posted here serves as the reminder.
    if (cards.some(({ team, at }) => team === place.team && !this.#hasPassed(seconds / 2, at))) return;
    const heading: Span[] = [{ text: "Reminder", styles: ["bold"] }];
    const sent = await this.#send("reminder", place, heading, REMIND_WITHIN_MS, (data, card) => ({
      ...data,
      cards: [
        ...(data.cards ?? []).filter((other) => !isLastReminder(other)),
        card.message_id ? card : { ...last, ...card },
      ],
    }));
    // The earlier reminder is no longer recorded, so it must not go on showing an open approval.
    if (sent && last?.message_id && this.wait.status === "open") {
      const card = this.tools.messenger.cardOf(this.wait, { isReplaced: true });
      await this.#update(place, { messageId: last.message_id, address: last.chat }, card);
    }
  }

  /** Posts a card and records it. Gives whether it got an id. */
  async #send(
    purpose: LaterCard["purpose"],
    place: Place,
    heading: readonly Span[],
    withinMs: number,
    record: (data: ApprovalData, card: LaterCard) => ApprovalData,
  ): Promise<boolean> {
    const { messenger, context } = this.tools;
    if (this.wait.status !== "open") return false;
    const card = messenger.cardOf(this.wait, { heading });
    const { status, message_id, chat } = await messenger.post(card, place.route, Date.now() + withinMs, context);
    const later = { purpose, team: place.team, at: this.now, ...(message_id && { message_id, chat }) };
    const outcome = status === "failed" ? "was not sent" : "was sent";
    await this.#note(`The ${purpose} ${outcome} to ${place.route.path}.`, (data) => record(data, later));
    // It closed before the card was recorded, so `onWaitClosed` does not know of it.
    if (message_id && this.wait.status !== "open")
      await this.#update(place, { messageId: message_id, address: chat }, messenger.cardOf(this.wait));
    return message_id !== undefined;
  }

  async #update({ route }: Place, posted: PostedCard, card: ApprovalCard): Promise<void> {
    const { messenger, context } = this.tools;
    await messenger
      .update(this.wait, route, posted, card)
      .catch((error: unknown) =>
        context.logger.warn(`A message in ${route.path} was not updated. ${messageOf(error)}`),
      );
  }

  async #note(message: string, change: (data: ApprovalData) => ApprovalData): Promise<void> {
    this.wait = await this.tools.notes.write(this.tools.host, this.wait, { message, change });
  }

  #mention(name: string, { route }: Place): Span {
    try {
      const id = valueAt(this.tools.host.users.find((user) => user.name === name)?.ids, [route.via]);
      return id ? { text: name, mention: `@${id}` } : { text: name };
    } catch {
      // A variable in auth.users is unset.
      return { text: name };
    }
  }

  #hasPassed(seconds: number, since: string): boolean {
    return Date.parse(this.now) - Date.parse(since) >= Math.floor(seconds * 1000);
  }
}
