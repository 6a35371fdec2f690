import type { ApprovalTerms, ApprovalVerdict, ApprovalVote, Wait } from "@stepgate/core";
import type { Span } from "../markup/span.js";

export type Vote = ApprovalVote;

/** Which part of the config gave the channel. `team` goes with the wait's own team, which masking cannot alter. */
export type RouteName = "team" | "default" | "testing" | "notifications";

/** A wait's `data`. */
export type ApprovalData = ApprovalTerms & {
  route?: RouteName;
  /** The message with its markup, if it has any and goes to a chat. */
  spans?: Span[];
};

/** A settled wait's `value`. */
export type Verdict = ApprovalVerdict;

export function dataOf(wait: Wait): ApprovalData {
  return wait.data as ApprovalData;
}

export function describeVerdict({ decision, decided_by, comment }: Verdict): string {
  return `${decision === "approved" ? "Approved" : "Rejected"} by ${decided_by}${comment === "" ? "." : `: ${comment}`}`;
}
