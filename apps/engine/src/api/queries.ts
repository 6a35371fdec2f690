import type { RunStatus, Stage } from "@stepgate/core";

export interface RunFilter {
  readonly status?: RunStatus;
  readonly pipeline?: string;
  readonly team?: string;
  readonly stage?: Stage;
  readonly parent_run_id?: string;
  /** Default 50. */
  readonly limit?: number;
  readonly offset?: number;
  /** The id of the last run of the page before. Unlike `offset`, it holds while new runs arrive. */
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
