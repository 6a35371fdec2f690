import type { StandardSchemaV1 } from "@standard-schema/spec";
import type { HealthFinding } from "./host.js";
import type { Logger } from "./logger.js";

/** A stretch of literal text. A channel escapes it for its own markup, so that no text is parsed twice. */
export type TextSpan = {
  text: string;
  styles?: ("quote" | "pre" | "code" | "bold" | "italic" | "underline" | "strike" | "spoiler")[];
  link?: string;
  /** `@user`, `#channel`, `!here` or `!subteam^group`. `text` has a form for channels that cannot mention. */
  mention?: string;
};

/** An approval as it now stands. */
export interface ApprovalCard {
  /** Whoever holds it can offer an answer. */
  readonly token: string;
  readonly status: "open" | "settled" | "expired" | "cancelled";
  /** The body and the footer as plain text. */
  readonly text: string;
  /** The question. */
  readonly body: readonly TextSpan[];
  /** The values that a click approves, the votes or the outcome, and the run. It is short: do not cut it to make room for the body. */
  readonly footer: readonly TextSpan[];
  /**
   * Show each one, and give its `id` back when it is clicked. An `id` has up to 31 letters, digits and hyphens, and a
   * `label` up to 75 characters. An open approval has 2 to 21, and they can change with an update. A closed approval has
   * none, and neither has a reminder that a later one replaces.
   */
  readonly buttons: readonly { readonly id: string; readonly label: string }[];
}

/** Where a card is. */
export interface PostedCard {
  /** A card with no id is never updated. */
  readonly messageId?: string;
  /** Set it only if the card went to another address than the channel's own. */
  readonly address?: string;
}

export interface CardDelivery {
  /** Aborts when the card is no longer needed. Let a request that is under way finish, so that its id is not lost. */
  readonly signal: AbortSignal;
  /** In epoch milliseconds. Do not wait for a rate limit past this time: throw with `retryAfterSeconds`. */
  readonly until: number;
}

export interface ApprovalClick {
  readonly token: string;
  /** The `id` of one of the card's buttons. */
  readonly button: string;
  readonly comment?: string;
  /** Who the service says that it was. It is looked up among the users' `ids`, so never take it from what people type. */
  readonly senderId: string;
  readonly senderName?: string;
  /** Each name of the place that it came from. A channel that has an `address` must give them. */
  readonly addresses?: readonly string[];
  readonly messageId?: string;
}

export interface ApprovalListener {
  /** Resolves, with a reply for the sender, once the click is stored. Acknowledge the click only then. */
  onClick(click: ApprovalClick): Promise<{ readonly reply: string }>;
  readonly signal: AbortSignal;
  readonly logger: Logger;
}

/** One place where people are asked, such as one room of a chat. */
export interface ApprovalChannel {
  /** The room, as the config names it. A click from another one is refused. */
  readonly address?: string;
  /** Channels with the same name share one `listen`. It is logged, so it must hold no secret. Default: each has its own. */
  readonly listenerName?: string;
  /** Whether only one of the processes that share a database may listen. Default true. */
  readonly exclusive?: boolean;
  /** A failure never fails the step, since the approval can be decided elsewhere. A retryable one is tried three times. */
  post(card: ApprovalCard, delivery: CardDelivery): Promise<PostedCard | undefined>;
  /** Shows a vote or the outcome. It may be called twice with the same card, and by another process than `post` was. */
  update?(posted: PostedCard, card: ApprovalCard, delivery: CardDelivery): Promise<void>;
  /** Works until the signal aborts. If it throws, it is started again after a pause. */
  listen?(listener: ApprovalListener): Promise<void>;
  /** For `stepgate doctor`. It posts nothing. */
  checkHealth?(signal: AbortSignal): Promise<HealthFinding>;
  close?(): Promise<void>;
}

export interface ApprovalChannelSetup {
  /** Where its settings are in the config, for messages. */
  readonly path: string;
  /** The address of an approval's page, for a channel that has no buttons. It throws if the config gives none. */
  pageUrl(token: string): string;
  /** The same object for all channels of one engine: a `WeakMap` key for what they share, such as a rate limit. */
  readonly scope: object;
}

/** A package exports these by name as `approvalChannels`, and lists the names as `stepgate.approvalChannels`. */
export interface ApprovalChannelType<Config = unknown> {
  readonly configSchema: StandardSchemaV1<unknown, Config>;
  /** Called on first use. It must not connect yet. */
  create(config: Config, setup: ApprovalChannelSetup): ApprovalChannel;
}
