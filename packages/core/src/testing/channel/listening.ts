import type { ApprovalChannel, ApprovalClick } from "../../contract/approval-channel.js";
import { SILENT_LOGGER } from "../../running/silent-logger.js";
import { BrokenRule, messageOf } from "../findings.js";
import { outcomeWithin } from "../patience.js";

/** One call of `listen`, which notes what the channel tells it. */
export class Listening {
  readonly clicks: ApprovalClick[] = [];
  /** How many warnings and errors the channel has logged. */
  complaints = 0;
  /** How `listen` ended, in words. */
  ending: string | undefined;
  /** Makes the next `onClick` reject, as when the database is down. */
  failsNext = false;
  readonly #controller = new AbortController();
  readonly #ended: Promise<void>;

  constructor(channel: ApprovalChannel, { isAborted = false } = {}) {
    if (isAborted) this.#controller.abort();
    const complain = (): void => {
      this.complaints += 1;
    };
    const logger = { ...SILENT_LOGGER, warn: complain, error: complain };
    const listen = async (): Promise<void> =>
      channel.listen?.({ signal: this.#controller.signal, logger, onClick: (click) => this.#hear(click) });
    this.#ended = listen()
      .then(
        () => "returned before its signal aborted.",
        (thrown: unknown) => `failed: ${messageOf(thrown)}`,
      )
      .then((ending) => {
        this.ending = ending;
      });
  }

  async stop(seconds: number, what: string): Promise<void> {
    this.#controller.abort();
    if ((await outcomeWithin(seconds, this.#ended)).status === "pending")
      throw new BrokenRule("listen", `${what} was still running ${seconds} s later.`);
  }

  async #hear(click: ApprovalClick): Promise<{ reply: string }> {
    this.clicks.push({ ...click });
    if (!this.failsNext) return { reply: "Your answer is recorded." };
    this.failsNext = false;
    throw new Error("The conformance kit did not store this click, to see what the channel does then.");
  }
}
