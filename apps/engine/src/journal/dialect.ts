import { StepgateError } from "@stepgate/core";
import type { Stability } from "./stability.js";

// The journal's SQL is written once, and a dialect translates these placeholders:
//   ?         a value. In a change, ? is a text and # is a number
//   IN ?      a list of texts. each(?) is the same as a table, with the column `value`
//   rows      in a change, after FROM, USING or a comma: the rows that the change is for
//   rowid     the order in which a table's rows were written
//   md5(x)    a column that may be too long for an index
// `status || ''` and `sequence + 0` keep the planner off an index that would be slower.

export type Value = string | number | null;
export type Columns = Readonly<Record<string, Value>>;

export interface Query {
  readonly sql: string;
  readonly values: readonly (Value | readonly string[])[];
}

/** A query whose result a decision rests on. */
export interface Guard extends Query {
  readonly rows: readonly Columns[];
}

/** A statement, to be run for each of the rows. No two of them are for the same row of a table. */
export interface Change {
  readonly sql: string;
  readonly rows: readonly (readonly Value[])[];
}

export interface Batch {
  readonly guards: readonly Guard[];
  readonly changes: readonly Change[];
  /** Two batches that share one of these runs or names must be applied one after the other. */
  readonly runIds: readonly string[];
  readonly names: readonly string[];
}

/** All that the journal needs of a database. */
export interface Dialect {
  /** How long a process may be silent before it counts as dead. */
  readonly takeoverMs: number;
  readonly stability: Stability;
  /** Gives each query's rows, as of one moment. */
  load(queries: readonly Query[]): Promise<Columns[][]>;
  /** Stores all the changes, on disk, if every guard still gives its rows. Otherwise it stores none, and gives false. */
  apply(batch: Batch): Promise<boolean>;
  /** Finds the runs whose owner is a job that no worker holds: `id`, `epoch`, and `last_alive` if it is known. */
  abandonedRuns?(): Query;
  /** Gives `owner` and `lock` for these owners, which are jobs. */
  jobLocks?(owners: readonly string[]): Query;
  close(): Promise<void>;
}

/** The database cannot be reached, whatever is asked of it. */
export class Outage extends StepgateError {
  constructor(
    message: string,
    /** Set if a batch was on its way. It finds out whether the batch was stored, once the database is back. */
    readonly wasStored?: () => Promise<boolean>,
  ) {
    super(message, { code: "database" });
  }
}

/** For a write that would be refused however often it was tried. */
export function unstorable(cause: string): StepgateError {
  const message = `The database cannot store this: ${cause}. If it is a large output, lower limits.output_bytes or have the step return less.`;
  return new StepgateError(message, { code: "limit" });
}

export function query(sql: string, ...values: Query["values"]): Query {
  return { sql, values };
}
