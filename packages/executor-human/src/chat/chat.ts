import { createHash } from "node:crypto";
import type { HealthFinding, Logger } from "@stepgate/core";
import type { Vote } from "../approval/approval-data.js";
import type { Span } from "../markup/span.js";
import type { Turn } from "./pacer.js";

/** A message, in no service's own terms. */
export interface Card {
  readonly body: readonly Span[];
  /** Short, and never cut to make room for the body. */
  readonly footer: readonly Span[];
  /** The token of an open approval. A card without one has no buttons. */
  readonly token?: string;
}

/** Where a message is. `chat` is set only if it is not the one in the config, which may be a masked variable. */
export type Posted = { message_id?: string; chat?: string };

export interface Click {
  readonly token: string;
  readonly decision: Vote["decision"];
  readonly via: "telegram" | "slack";
  readonly senderId: string;
  readonly senderName: string;
  /** The chat's id, and then any other name that a config may know it by. */
  readonly chatNames: readonly string[];
  readonly messageId: string;
}

/** Resolves once the click is stored. What it gives is done afterwards, and cannot undo the decision. */
export type ClickHandler = (click: Click) => Promise<{ readonly reply: string; refresh(): Promise<void> }>;

export interface Listener {
  /** The same for all chats whose clicks arrive together. */
  readonly name: string;
  readonly exclusive: boolean;
  listen(onClick: ClickHandler, logger: Logger, signal: AbortSignal): Promise<void>;
}

/** One chat on one service. Each method makes one try; waiting out a rate limit is not one. */
export interface Chat {
  /** As the config names it. */
  readonly address?: string;
  readonly listener?: Listener;
  /** The signal cuts off a request that is under way. */
  send(card: Card, turn: Turn, signal?: AbortSignal): Promise<Posted>;
  update?(posted: Posted, card: Card, turn: Turn): Promise<void>;
  /** Sends nothing to the chat. */
  check(signal: AbortSignal): Promise<HealthFinding>;
}

/** The engine offers a closed wait again after 30 s, so an update must not wait that long. */
export function updateTurn(): Turn {
  return { kind: "update", until: Date.now() + 20_000 };
}

export const BUTTONS = [
  { decision: "approve", label: "Approve" },
  { decision: "reject", label: "Reject" },
] as const;

/** A service's name is stored and logged, so it holds a hash in place of the token. */
export function listenerName(service: string, token: string): string {
  return `${service}-${createHash("sha256").update(token).digest("hex").slice(0, 16)}`;
}
