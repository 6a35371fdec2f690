import { createHash } from "node:crypto";
import type { ApprovalTerms, Wait } from "@stepgate/core";
import { approvalTerms } from "@stepgate/core/host";

/** A wait that the pages can show and take a decision on. */
export interface Approval extends Wait {
  readonly terms: ApprovalTerms;
}

export function asApproval(wait: Wait): Approval | undefined {
  const terms = approvalTerms(wait);
  return terms && { ...wait, terms };
}

/** Names an approval in a page or an address. Unlike its token, it lets nobody answer. */
export function digestOf({ token }: Wait): string {
  return createHash("sha256").update(token).digest("base64url").slice(0, 12);
}

export function approvalsAmong(waits: readonly Wait[]): Approval[] {
  return waits.flatMap((wait) => asApproval(wait) ?? []);
}
