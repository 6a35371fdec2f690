import type { ApprovalCard, ApprovalChannelType } from "../../contract/approval-channel.js";

/** A type of approval channel, and the test's own fake of the service behind it. Start the fake before the kit. */
export interface ApprovalChannelConformanceSubject {
  readonly type: ApprovalChannelType;
  /** The channel's keys, as they are written in the config. Default: none. */
  readonly config?: unknown;
  /**
   * Makes a person click a button of the card that was posted last. A channel with `listen` needs it. If the fake keeps no
   * clicks for later, wait here until the channel has connected. Reject if the person is shown that the click failed.
   */
  click?(card: ApprovalCard, click: { readonly button: string; readonly senderId: string }): unknown;
  /** The text that the service now shows for the card that was posted last, or for all cards. */
  shown?(card: ApprovalCard): string | Promise<string>;
  /** How long each call, the arrival of a click and the release of handles may take. Default 10. */
  readonly patienceSeconds?: number;
}
