import { setTimeout as sleep } from "node:timers/promises";
import { type ExecutorHost, isStepgateError, type RunContext, type Wait } from "@stepgate/core";
import { dataOf } from "../approval/approval-data.js";
import type { HumanSettings } from "../settings.js";
import { approvalCard } from "./approval-card.js";
import { type Card, type Posted, updateTurn } from "./chat.js";
import { chatError, messageOf } from "./chat-error.js";
import type { Turn } from "./pacer.js";
import { requireUrl } from "./require-setting.js";
import { withRetries } from "./retry.js";
import type { Route, Routes } from "./routes.js";

const LOOK_EVERY_MS = 1000;
/** From the opening of an approval, for how long its message may wait for its turn. */
const GIVE_UP_AFTER_MS = 3_600_000;

/** A wait's `receipt`. Teams only ever says that it has accepted a card. `skipped` was no longer needed in its turn. */
export type Receipt = Posted & { route: string; status: "sent" | "accepted" | "skipped" | "failed"; error?: string };

/** Posts each approval to its chat, and keeps that message true. */
export class Messenger {
  #nextLook: Promise<ReadonlySet<string>> | undefined;

  constructor(
    private readonly settings: HumanSettings,
    readonly routes: Routes,
    private readonly host: () => ExecutorHost | undefined,
    private readonly closing: () => AbortSignal,
  ) {}

  routeOf(wait: Wait): Route | undefined {
    return this.routes.find(dataOf(wait).route, wait.team);
  }

  /** A chat that fails never fails the step: the approval can still be decided elsewhere. */
  async announce(wait: Wait, { logger, signal }: RunContext): Promise<Receipt | undefined> {
    const route = this.routeOf(wait);
    if (!route) return undefined;
    const closing = this.closing();
    const leaving = new AbortController();
    const leave = (): void => leaving.abort(chatError("It expired while it waited for its turn in the chat.", false));
    signal.addEventListener("abort", leave);
    // Its run goes on only once the announcing is over.
    void this.#untilClosed(wait.token, leaving.signal).then(leave, () => {});
    try {
      signal.throwIfAborted();
      const until = Date.parse(wait.created_at) + GIVE_UP_AFTER_MS;
      const turn: Turn = { kind: "approval", until, signal: leaving.signal };
      // A cancel does not cut off a request under way. Its message would stay in the chat, with no id to withdraw it by.
      const posted = await withRetries(
        () => route.open().send(this.cardOf(wait), turn),
        (delay) => sleep(delay, true, { signal: leaving.signal }).catch(() => false),
      );
      return { route: route.path, status: posted.message_id ? "sent" : "accepted", ...posted };
    } catch (thrown) {
      const timedOut = isStepgateError(signal.reason) && signal.reason.code === "timeout";
      // With nothing recorded, the next engine sends it.
      if ((signal.aborted && !timedOut) || closing.aborted) throw thrown;
      const status = leaving.signal.aborted && !timedOut ? (await this.host()?.getWait(wait.token))?.status : undefined;
      if (status === "settled" || status === "cancelled") return { route: route.path, status: "skipped" };
      const error = messageOf(thrown);
      logger.error(
        `The approval was not sent to ${route.path}. ${error} It can be decided on its page, or with: stepgate approvals list`,
      );
      return { route: route.path, status: "failed", error };
    } finally {
      signal.removeEventListener("abort", leave);
      leave();
    }
  }

  /** Throws what may pass, so that the engine calls again later. */
  async showOutcome(wait: Wait): Promise<void> {
    const receipt = wait.receipt as Receipt | null;
    const route = this.routeOf(wait);
    if (!route || !receipt?.message_id) return;
    const [signal, turn] = [this.closing(), updateTurn()];
    try {
      await withRetries(
        async () => route.open().update?.(receipt, this.cardOf(wait), turn),
        (delay) => sleep(delay, true, { signal }).catch(() => false),
      );
    } catch (error) {
      // Another process may have the variable that this one lacks.
      if (!isStepgateError(error) || error.kind === "retryable" || error.code === "env_unset") throw error;
      const fields = { run_id: wait.run_id, step: wait.step };
      this.host()?.logger.warn(`The approval's message in ${route.path} was not updated. ${error.message}`, fields);
    }
  }

  cardOf(wait: Wait): Card {
    try {
      return approvalCard(wait, requireUrl(this.settings.human_approval?.ui_base_url, "ui_base_url"));
    } catch {
      // The buttons work with no link.
      return approvalCard(wait, undefined);
    }
  }

  async #untilClosed(token: string, signal: AbortSignal): Promise<void> {
    let isOpen = true;
    while (isOpen && !signal.aborted) isOpen = (await this.#look()).has(token);
  }

  /** All who wait share one reading of the open waits. */
  #look(): Promise<ReadonlySet<string>> {
    this.#nextLook ??= sleep(LOOK_EVERY_MS, undefined, { signal: this.closing(), ref: false })
      .finally(() => {
        this.#nextLook = undefined;
      })
      .then(async () => new Set((await this.host()?.listWaits())?.map(({ token }) => token)));
    return this.#nextLook;
  }
}
