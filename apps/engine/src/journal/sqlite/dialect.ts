import { setTimeout as sleep } from "node:timers/promises";
import { StepgateError } from "@stepgate/core";
import {
  type Batch,
  type Change,
  type Columns,
  type Dialect,
  Outage,
  type Query,
  unstorable,
  type Value,
} from "../dialect.js";
import { Stability } from "../stability.js";
import type { Connection, Statement } from "./driver.js";
import { databaseError, isLocked } from "./errors.js";

const LOCK_PATIENCE_MS = 10_000;
const LOCK_RETRY_MS = 3;
/** A longer wait for the write lock has kept others' heartbeats out too. */
const LONG_LOCK_MS = 1_000;
/** One statement for several rows takes a third less time. */
const ROWS_AT_ONCE = 10;
const NO_VALUES: readonly Value[] = [];

/** One connection with cached statements. SQLite has one write lock, so a batch needs no locks of its own. */
export class SqliteDialect implements Dialect {
  readonly takeoverMs = 10_000;
  readonly stability = new Stability();
  readonly #statements = new Map<string, Statement[]>();
  #isClosed = false;

  constructor(
    private readonly connection: Connection,
    private readonly path: string,
  ) {}

  async load(queries: readonly Query[]): Promise<Columns[][]> {
    const read = (): Columns[][] => queries.map((query) => this.#all(query));
    try {
      return queries.length > 1 ? this.#transaction("BEGIN", read) : read();
    } catch (error) {
      throw databaseError(error, this.path);
    }
  }

  async apply({ guards, changes }: Batch): Promise<boolean> {
    const write = (): boolean => {
      if (!guards.every((guard) => areSame(this.#all(guard), guard.rows))) return false;
      for (const change of changes) this.#run(change);
      return true;
    };
    for (let lockedAt: number | undefined; ; ) {
      // What was decided before a long wait is decided again, knowing of it.
      const isStale = lockedAt !== undefined && performance.now() - lockedAt > LONG_LOCK_MS;
      if (isStale) this.stability.disturb();
      try {
        return this.#transaction("BEGIN IMMEDIATE", () => !isStale && write());
      } catch (error) {
        lockedAt ??= performance.now();
        if (!isLocked(error) || performance.now() - lockedAt > LOCK_PATIENCE_MS) throw this.#explain(error);
      }
      // Waiting here instead of inside SQLite keeps the event loop free.
      await sleep(LOCK_RETRY_MS);
    }
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    this.#statements.clear();
    try {
      // The driver shuts the file only once its statements are collected, which would leave the latest commits in the log.
      this.connection.exec("PRAGMA wal_checkpoint(PASSIVE)");
    } catch {
      // The log is read at the next opening.
    }
    this.connection.close();
  }

  #explain(thrown: unknown): StepgateError {
    const { message } = thrown as Error;
    if (/too big|constraint failed/.test(message))
      return unstorable(`${message}, where SQLite's limit for a row is 1 GB`);
    this.stability.disturb();
    const error = databaseError(thrown, this.path);
    return isLocked(thrown) ? new Outage(error.message) : error;
  }

  #transaction<Result>(begin: string, work: () => Result): Result {
    try {
      this.#prepare(begin).all();
      const result = work();
      this.#prepare("COMMIT").all();
      return result;
    } catch (error) {
      // A statement that failed can repeat its error when it is next used.
      this.#statements.clear();
      try {
        this.connection.exec("ROLLBACK");
      } catch {
        // No transaction was open, or SQLite has undone it already.
      }
      throw error;
    }
  }

  #run({ sql, rows }: Change): void {
    const most = sql.includes("VALUES") ? ROWS_AT_ONCE : 1;
    for (let at = 0; at < rows.length; at += most) {
      const some = rows.slice(at, at + most);
      this.#prepare(sql, some.length).all(...NO_VALUES.concat(...some));
    }
  }

  /** Reading to the end resets the statement; one left half-read would pin an old snapshot. */
  #all({ sql, values }: Query): Columns[] {
    if (values.every((value) => !Array.isArray(value) || value.length === 1) && !sql.includes("each("))
      return this.#prepare(sql, 1).all(...NO_VALUES.concat(...values)) as Columns[];
    const flat = values.map((value) => (Array.isArray(value) ? JSON.stringify(value) : (value as Value)));
    return this.#prepare(sql).all(...flat) as Columns[];
  }

  #prepare(sql: string, size = 0): Statement {
    const known = this.#statements.get(sql)?.[size];
    if (known) return known;
    if (this.#isClosed) throw new StepgateError("The engine is closed.", { code: "engine_closed" });
    const statement = this.connection.prepare(translate(sql, size));
    this.#statements.set(sql, Object.assign(this.#statements.get(sql) ?? [], { [size]: statement }));
    return statement;
  }
}

function areSame(found: readonly Columns[], rows: readonly Columns[]): boolean {
  const isSame = (row: Columns, at: number): boolean => Object.keys(row).every((key) => row[key] === found[at]?.[key]);
  return found.length === rows.length && rows.every(isSame);
}

/** `size` is the number of rows to insert, or 1 for a query whose lists have one item. With 0, lists are JSON. */
function translate(sql: string, size: number): string {
  return sql
    .replace(/(?<=VALUES )\([^)]*\)/, (row) => Array(size).fill(row).join())
    .replaceAll("IN ?", size === 1 ? "IN (?)" : "IN (SELECT value FROM each(?))")
    .replaceAll("each(", "json_each(")
    .replaceAll("#", "?")
    .replace(/(FROM|USING|,) rows\b/, "")
    .replace(/md5\((\w+)\)/g, "$1");
}
