import type { FieldSchema, FieldValue } from "./field.js";

export interface ApprovalRequest {
  /** What is being asked. It is shown as it is, and never read as a template or as markup. */
  readonly message: string;
  /** The names, from `auth.users` or single sign-on, of the only people who may decide. */
  readonly approvers?: readonly string[];
  /** How many different users must approve. Default 1. One rejection decides. */
  readonly requiredApprovals?: number;
  /** An approver picks one of these. Up to 20, of up to 60 characters each. */
  readonly options?: readonly string[];
  /** Values that an approver can edit. A `default` is taken as it is, and never read as a template. */
  readonly fields?: Readonly<Record<string, FieldSchema>>;
  /** How often the chat is reminded. */
  readonly remindSeconds?: number;
  /** Approvers to add if nobody has decided by then. They are told in the chat of `team`, or else in the approval's. */
  readonly escalate?: readonly {
    readonly afterSeconds: number;
    readonly approvers: readonly string[];
    readonly team?: string;
  }[];
  /** Default 300. After this long the call rejects with the code `timeout`. */
  readonly timeoutSeconds?: number;
  /**
   * `action` asks about one thing that the step would do. A rejection is then no veto unless you report one, an approval
   * does not count for a guard's `requires_approval`, and a timeout never approves. Default `step`.
   */
  readonly scope?: "step" | "action";
}

/** What was approved. A rejection has neither key. */
export type ApprovalChoice = {
  /** Set if the approval has `options`. */
  option?: string;
  /** A value for every field, if the approval has `fields`. */
  values?: Record<string, FieldValue>;
};

export type ApprovalVote = ApprovalChoice & {
  by: string;
  decision: "approve" | "reject";
  comment: string;
  via: string;
  at: string;
  /** Set when `by` is only what someone is called, and not a proved name. */
  guest?: true;
  /** The answer's `account`, if it had one. */
  account?: string;
  /** Whether `by` was an entry of `auth.users` when the vote was cast. Only an approval's `data` has this. */
  listed?: boolean;
  /** That entry's `sso` at the time. */
  sso?: string;
};

/** A rejection is already a veto on the step, unless the scope is `action`. */
export type ApprovalVerdict = ApprovalChoice & {
  decision: "approved" | "rejected";
  decided_by: string;
  comment: string;
  votes: ApprovalVote[];
};

/** Who may decide an approval, and who has. The `data` of a wait of the kind `approval` has these keys. */
export type ApprovalTerms = {
  approvers?: string[];
  required_approvals: number;
  /** Whether only someone with a proved name may decide. */
  needs_user: boolean;
  votes: ApprovalVote[];
  scope?: "action";
  /** Set if it is taken as approved when nobody answers in time, so that people can be warned. */
  on_timeout?: "approve";
  options?: string[];
  /** Each `default` is a value, and no template. */
  fields?: Record<string, FieldSchema>;
  /** The escalations still to come, the earliest first. `after_seconds` counts from the wait's `created_at`. */
  escalate?: { after_seconds: number; approvers: string[]; team?: string }[];
};
