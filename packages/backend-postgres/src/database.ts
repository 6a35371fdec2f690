import { setTimeout as sleep } from "node:timers/promises";
import { StepgateError } from "@stepgate/core";
import { Outage, unstorable } from "@stepgate/engine/internal";
import pg from "pg";
import { type Connections, DEADLINE_MS } from "./connections.js";

/** How long calls wait for a server that has gone away. */
const OUTAGE_PATIENCE_MS = 30_000;
const RETRY_MS = 200;
/** For the second try of a statement that got no answer, and so may just be a long one. */
const LONG_DEADLINE_MS = 60_000;
/** For each statement of a migration or a copy. */
const TRANSACTION_DEADLINE_MS = 1_800_000;
const BIGINT = 20;
const SETTINGS = {
  search_path: "stepgate",
  // A plan made while a table was small must not scan it once it has grown.
  enable_seqscan: "off",
  enable_hashjoin: "off",
  enable_mergejoin: "off",
  // It would read the dead index entries of finished runs again at every sweep.
  enable_bitmapscan: "off",
  // These free the locks of a process that froze while reading a reply, or while migrating.
  tcp_user_timeout: "10000",
  idle_in_transaction_session_timeout: "60000",
};

export type Query = <Row>(sql: string, values?: unknown[]) => Promise<Row[]>;

/** A few connections, whose queries outlast a restart of the server. */
export class Database {
  readonly label: string;
  readonly #pool: pg.Pool;
  readonly #statementNames = new Map<string, string>();
  #downSince: number | undefined;

  constructor(
    readonly connections: Connections,
    max: number,
  ) {
    this.label = connections.address.label;
    const types = new pg.TypeOverrides();
    types.setTypeParser(BIGINT, Number);
    this.#pool = new pg.Pool({ ...connections.config(SETTINGS), types, max, allowExitOnIdle: true });
    this.#pool.on("error", () => {});
  }

  /** For a statement that is safe to repeat. */
  async all<Row>(text: string, values: unknown[]): Promise<Row[]> {
    const name = this.#statementNames.get(text) ?? `s${this.#statementNames.size}`;
    this.#statementNames.set(text, name);
    for (let query_timeout = DEADLINE_MS; ; ) {
      if (this.#pool.ending) throw new StepgateError("The engine is closed.", { code: "engine_closed" });
      try {
        const { rows } = await this.#pool.query({ name, text, values, query_timeout } as pg.QueryConfig);
        this.#downSince = undefined;
        return rows;
      } catch (error) {
        const explained = this.connections.address.explain(error);
        const { code = "", message } = error as pg.DatabaseError;
        if (!this.connections.noteFailure(error)) {
          this.#downSince = undefined;
          // Bad data, a broken constraint, or one of the server's limits.
          throw /^(22|23|54)/.test(code) && text.includes("apply_batch") ? unstorable(message) : explained;
        }
        this.#downSince ??= performance.now();
        if (performance.now() - this.#downSince > OUTAGE_PATIENCE_MS) throw new Outage(explained.message);
        if (message === "Query read timeout") query_timeout = LONG_DEADLINE_MS;
        await sleep(RETRY_MS);
      }
    }
  }

  /** For a statement that may as well be lost. */
  async tryOnce(text: string, values: unknown[]): Promise<void> {
    if (this.#downSince === undefined)
      await this.#pool.query(text, values).catch((error: unknown) => this.connections.noteFailure(error));
  }

  /** Tried once. */
  async transaction<Result>(work: (query: Query) => Promise<Result>): Promise<Result> {
    let client: pg.PoolClient | undefined;
    try {
      const connected = await this.#pool.connect();
      client = connected;
      await connected.query("BEGIN");
      const result = await work(
        async (text, values) =>
          (await connected.query({ text, values, query_timeout: TRANSACTION_DEADLINE_MS } as pg.QueryConfig)).rows,
      );
      await connected.query("COMMIT");
      connected.release();
      return result;
    } catch (error) {
      client?.release(true);
      throw this.connections.address.explain(error);
    }
  }

  async close(): Promise<void> {
    if (!this.#pool.ending) await this.connections.closeSoon(this.#pool.end());
  }
}
