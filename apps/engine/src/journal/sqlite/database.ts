import { isStepgateError, StepgateError } from "@stepgate/core";
import type { Connection, SqlValue, Statement } from "./driver.js";

const LOCK_PATIENCE_MS = 10_000;
const LOCK_RETRY_MS = 3;

interface Pending {
  readonly work: () => unknown;
  readonly resolve: (result: never) => void;
  readonly reject: (error: unknown) => void;
}

/** A connection with cached statements, whose writes are gathered into one commit for each turn of the event loop. */
export class Database {
  readonly #statements = new Map<string, Statement>();
  #pending: Pending[] = [];
  #lockedSince: number | undefined;
  #closed = false;
  /** Rises with each transaction, and with each piece of work in it. */
  writeCount = 0;

  constructor(
    private readonly connection: Connection,
    private readonly path: string,
  ) {}

  run(sql: string, ...values: SqlValue[]): number {
    return Number(this.#prepare(sql).run(...values).changes);
  }

  get<Row>(sql: string, ...values: SqlValue[]): Row | undefined {
    // Reading to the end resets the statement; one left half-read would pin an old snapshot.
    return this.#prepare(sql).all(...values)[0] as Row | undefined;
  }

  all<Row>(sql: string, ...values: SqlValue[]): Row[] {
    return this.#prepare(sql).all(...values) as Row[];
  }

  async read<Result>(work: () => Result): Promise<Result> {
    try {
      return work();
    } catch (error) {
      throw databaseError(error, this.path);
    }
  }

  /** If any work throws, the whole commit is undone and every caller in it gets the error; `onFailure` hears first. */
  write<Result>(work: () => Result, onFailure?: (error: unknown) => void): Promise<Result> {
    return new Promise<Result>((resolve, reject) => {
      const fail = (error: unknown): void => {
        onFailure?.(error);
        reject(error);
      };
      if (this.#pending.push({ work, resolve, reject: fail }) === 1) setImmediate(this.#commit);
    });
  }

  close(): void {
    this.#closed = true;
    this.#statements.clear();
    try {
      // The driver shuts the file only once its statements are collected, which would leave the latest commits in the log.
      this.connection.exec("PRAGMA wal_checkpoint(PASSIVE)");
    } catch {
      // The log is read at the next opening.
    }
    this.connection.close();
  }

  readonly #commit = (): void => {
    const batch = this.#pending;
    let results: unknown[];
    try {
      this.run("BEGIN IMMEDIATE");
      this.writeCount += 1;
      results = batch.map(({ work }) => {
        this.writeCount += 1;
        return work();
      });

      this.run("COMMIT");
    } catch (error) {
      this.#rollBack();
      // Waiting here instead of inside SQLite keeps the event loop free.
      this.#lockedSince ??= Date.now();
      if (isLocked(error) && Date.now() - this.#lockedSince < LOCK_PATIENCE_MS) {
        setTimeout(this.#commit, LOCK_RETRY_MS);
        return;
      }
      this.#reset();
      const failure = databaseError(error, this.path);
      for (const { reject } of batch) reject(failure);
      return;
    }
    this.#reset();
    for (const [index, { resolve }] of batch.entries()) resolve(results[index] as never);
  };

  #reset(): void {
    this.#pending = [];
    this.#lockedSince = undefined;
  }

  #rollBack(): void {
    // A statement that failed can repeat its error when it is next used.
    this.#statements.clear();
    try {
      this.connection.exec("ROLLBACK");
    } catch {
      // No transaction was open, or SQLite has undone it already.
    }
  }

  #prepare(sql: string): Statement {
    let statement = this.#statements.get(sql);
    if (!statement) {
      if (this.#closed) throw new StepgateError("The engine is closed.", { code: "engine_closed" });
      statement = this.connection.prepare(sql);
      this.#statements.set(sql, statement);
    }
    return statement;
  }
}

export function isLocked(error: unknown): boolean {
  return /database (table )?is locked/.test(String((error as Error).message));
}

const ADVICE: readonly (readonly [RegExp, string])[] = [
  [/is locked/, "Another program holds a write lock on it. Close that program or end its transaction."],
  [/is full|I\/O error|ENOSPC/, "Free some space on its disk, and check the disk's health."],
  [/not a database|malformed/, "Point database.url at a Stepgate database, or at a new file."],
  [
    /readonly|unable to open|EACCES|EROFS|ENOTDIR|EEXIST/,
    "Check that this user can write the file and its folder, or change database.url.",
  ],
];

export function databaseError(error: unknown, path: string, fix?: string): StepgateError {
  if (isStepgateError(error)) return error;
  const { message } = error as Error;
  const advice = fix ?? ADVICE.find(([pattern]) => pattern.test(message))?.[1] ?? "";
  return new StepgateError(`The database ${path} cannot be used: ${message}. ${advice}`.trim(), {
    code: "database",
    cause: error,
  });
}
