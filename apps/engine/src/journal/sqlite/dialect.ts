import { setTimeout as sleep } from "node:timers/promises";
import { StepgateError } from "@stepgate/core";
import { type Batch, type Columns, type Dialect, Outage, type Query, unstorable } from "../dialect.js";
import { Stability } from "../stability.js";
import type { Connection, Statement } from "./driver.js";
import { databaseError, isLocked } from "./errors.js";

const LOCK_PATIENCE_MS = 10_000;
const LOCK_RETRY_MS = 3;
/** A longer wait for the write lock has kept others' heartbeats out too. */
const LONG_LOCK_MS = 1_000;

/** One connection with cached statements. SQLite has one write lock, so a batch needs no locks of its own. */
export class SqliteDialect implements Dialect {
  readonly takeoverMs = 10_000;
  readonly stability = new Stability();
  readonly #statements = new Map<string, Statement>();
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
      if (guards.some((guard) => JSON.stringify(this.#all(guard)) !== JSON.stringify(guard.rows))) return false;
      for (const { sql, rows } of changes) {
        const statement = this.#prepare(sql);
        for (const row of rows) statement.run(...row);
      }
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
      this.#prepare(begin).run();
      const result = work();
      this.#prepare("COMMIT").run();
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

  /** Reading to the end resets the statement; one left half-read would pin an old snapshot. */
  #all({ sql, values }: Query): Columns[] {
    const flat = values.map((value) => (typeof value === "object" && value ? JSON.stringify(value) : value));
    return this.#prepare(sql).all(...flat) as Columns[];
  }

  #prepare(sql: string): Statement {
    let statement = this.#statements.get(sql);
    if (!statement) {
      if (this.#isClosed) throw new StepgateError("The engine is closed.", { code: "engine_closed" });
      statement = this.connection.prepare(translate(sql));
      this.#statements.set(sql, statement);
    }
    return statement;
  }
}

function translate(sql: string): string {
  return sql
    .replaceAll("IN ?", "IN (SELECT value FROM each(?))")
    .replaceAll("each(", "json_each(")
    .replaceAll("#", "?")
    .replace(/(FROM|USING|,) rows\b/, "")
    .replace(/md5\((\w+)\)/g, "$1");
}
