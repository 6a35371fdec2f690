import type { RunStatus, Stage } from "@stepgate/core";

/** Each is a time with its zone, a whole day in UTC such as `2027-01-31`, or a span before now such as `7d`. */
export interface TimeFilter {
  readonly since?: string | Date;
  readonly until?: string | Date;
}

export interface RunFilter extends TimeFilter {
  readonly status?: RunStatus;
  readonly pipeline?: string;
  readonly team?: string;
  readonly stage?: Stage;
  readonly parent_run_id?: string;
  readonly rerun_of?: string;
  readonly replay_of?: string;
  /** Only replays, or none of them. */
  readonly is_replay?: boolean;
  /** Each is `key=value`, and a run must have them all. */
  readonly label?: readonly string[];
  /** Text in the summary or the labels, in any case. */
  readonly q?: string;
  /** Default 50. */
  readonly limit?: number;
  readonly offset?: number;
  /** The id of the last run of the page before. Unlike `offset`, it holds while new runs arrive. */
  readonly cursor?: string;
}

export interface AuditFilter extends TimeFilter {
  readonly run_id?: string;
  readonly actor?: string;
  readonly action?: string;
  /** Default 50. */
  readonly limit?: number;
  /** The id of the last entry of the page before. */
  readonly cursor?: string;
}

export interface WaitFilter {
  readonly executor?: string;
  /** Only those that people can answer: of the kind `approval`, or of none. */
  readonly approvals?: boolean;
  /** The run and all below it. */
  readonly run_id?: string;
  readonly limit?: number;
}

export interface Workload {
  readonly queued: number;
  readonly running: number;
  readonly waiting: number;
  readonly interrupted: number;
  /** By executor. */
  readonly open_waits: Readonly<Record<string, number>>;
  /** How many of those people can answer. */
  readonly open_approvals: number;
}
