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
const ROWS_AT_ONCE = 10;
const NO_VALUES: readonly Value[] = [];

/** Quicker ways to put a statement. */
const FORMS = {
  plain: (sql: string) => sql,
  "lists of one": (sql: string) => sql.replaceAll("IN ?", "IN (?)"),
  "many rows": (sql: string) => sql.replace(/(?<=VALUES )\([^)]*\)/, (row) => Array(ROWS_AT_ONCE).fill(row).join()),
};

/** One connection with cached statements. SQLite has one write lock, so a batch needs no locks of its own. */
export class SqliteDialect implements Dialect {
  readonly takeoverMs = 10_000;
  readonly stability = new Stability();
  readonly #statements = new Map<string, Partial<Record<keyof typeof FORMS, Statement>>>();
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

  #run({ sql, rows }: Change): void {
    let at = 0;
    if (rows.length >= ROWS_AT_ONCE && sql.includes("VALUES")) {
      for (; at + ROWS_AT_ONCE <= rows.length; at += ROWS_AT_ONCE)
        this.#prepare(sql, "many rows").run(...NO_VALUES.concat(...rows.slice(at, at + ROWS_AT_ONCE)));
    }
    for (const row of rows.slice(at)) this.#prepare(sql).run(...row);
  }

  /** Reading to the end resets the statement; one left half-read would pin an old snapshot. */
  #all({ sql, values }: Query): Columns[] {
    if (!sql.includes("each(") && values.every((value) => !Array.isArray(value) || value.length === 1))
      return this.#prepare(sql, "lists of one").all(...NO_VALUES.concat(...values)) as Columns[];
    const flat = values.map((value) => (typeof value === "object" && value ? JSON.stringify(value) : value));
    return this.#prepare(sql).all(...flat) as Columns[];
  }

  #prepare(sql: string, form: keyof typeof FORMS = "plain"): Statement {
    const forms = this.#statements.get(sql) ?? {};
    let statement = forms[form];
    if (!statement) {
      if (this.#isClosed) throw new StepgateError("The engine is closed.", { code: "engine_closed" });
      statement = this.connection.prepare(translate(FORMS[form](sql)));
      this.#statements.set(sql, { ...forms, [form]: statement });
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
