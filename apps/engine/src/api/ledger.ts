import type { JsonValue } from "@stepgate/core";

export interface LedgerName {
  readonly pipeline: string;
  /** The step's own name, without its group's. */
  readonly step: string;
  readonly executor: string;
}

/** What a step's executor keeps across runs. Only that executor, and reports made for it, know what the value means. */
export interface Ledger extends LedgerName {
  readonly value: JsonValue;
}
