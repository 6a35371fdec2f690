export interface ApprovalRequest {
  /** What is being asked. It is shown as it is, and never read as a template or as markup. */
  readonly message: string;
  /** The names, from `auth.users`, of the only people who may decide. */
  readonly approvers?: readonly string[];
  /** How many different users must approve. Default 1. One rejection decides. */
  readonly requiredApprovals?: number;
  /** Default 300. After this long the call rejects with the code `timeout`. */
  readonly timeoutSeconds?: number;
}

export type ApprovalVote = {
  by: string;
  decision: "approve" | "reject";
  comment: string;
  via: string;
  at: string;
  /** Set when `by` is only what someone is called, and not a proved name from `auth.users`. */
  guest?: true;
};

/** A rejection is already a veto on the step. */
export type ApprovalVerdict = {
  decision: "approved" | "rejected";
  decided_by: string;
  comment: string;
  votes: ApprovalVote[];
};

/** Who may decide an approval, and who has. The `data` of a wait of the kind `approval` has these keys. */
export type ApprovalTerms = {
  approvers?: string[];
  required_approvals: number;
  /** Whether only someone from `auth.users` may decide. */
  needs_user: boolean;
  votes: ApprovalVote[];
};
