import { setTimeout as sleep } from "node:timers/promises";
import { isStepgateError, StepgateError } from "@stepgate/core";
import { plainText } from "@stepgate/engine/internal";
import pg from "pg";
import type { Address } from "./address.js";

/** How long calls wait for a server that has gone away. */
const OUTAGE_PATIENCE_MS = 30_000;
const RETRY_MS = 200;
const BIGINT = 20;
// A plan made while a table was small must not scan it once it has grown.
// A bitmap scan would read the dead index entries of finished runs again at every poll.
// The time-outs free the locks of a process that froze while reading a reply, or while migrating.
const SETTINGS = [
  "search_path=stepgate",
  "enable_seqscan=off",
  "enable_bitmapscan=off",
  "tcp_user_timeout=10000",
  "idle_in_transaction_session_timeout=60000",
];

export type Query = <Row>(sql: string, values?: unknown[]) => Promise<Row[]>;

/** A few connections, whose queries outlast a restart of the server. */
export class Database {
  readonly label: string;
  readonly #pool: pg.Pool;
  readonly #statementNames = new Map<string, string>();
  #downSince: number | undefined;
  #lastOutageAt = Number.NEGATIVE_INFINITY;

  constructor(
    readonly address: Address,
    connections: number,
  ) {
    this.label = address.label;
    const types = new pg.TypeOverrides();
    types.setTypeParser(BIGINT, Number);
    const config = { types, max: connections, allowExitOnIdle: true, query_timeout: 120_000 };
    this.#pool = new pg.Pool({ ...address.poolConfig(SETTINGS), ...config });
    // A broken connection is dropped by the pool, and a query on it rejects.
    this.#pool.on("error", () => {}).on("connect", (client) => client.on("error", () => {}));
  }

  /** Whether the server has been within reach for that long, as far as this process knows. */
  isSteadyFor(durationMs: number): boolean {
    return performance.now() - this.#lastOutageAt > durationMs;
  }

  /** For a statement that is safe to repeat. */
  async all<Row>(text: string, ...given: unknown[]): Promise<Row[]> {
    const name = this.#statementNames.get(text) ?? `s${this.#statementNames.size}`;
    this.#statementNames.set(text, name);
    const values = given.map(withoutNul);
    for (;;) {
      if (this.#pool.ending) throw new StepgateError("The engine is closed.", { code: "engine_closed" });
      try {
        const { rows } = await this.#pool.query({ name, text, values });
        this.#downSince = undefined;
        return rows;
      } catch (error) {
        if (!isOutage(error)) {
          this.#downSince = undefined;
          throw this.address.explain(error);
        }
        this.#lastOutageAt = performance.now();
        this.#downSince ??= this.#lastOutageAt;
        if (this.#lastOutageAt - this.#downSince > OUTAGE_PATIENCE_MS) throw this.address.explain(error);
        await sleep(RETRY_MS);
      }
    }
  }

  /** Whether the last query failed for want of a server, so that nobody knows if it took effect. */
  get isDown(): boolean {
    return this.#downSince !== undefined;
  }

  /** Tried once. */
  async transaction<Result>(work: (query: Query) => Promise<Result>): Promise<Result> {
    let client: pg.PoolClient | undefined;
    try {
      const connected = await this.#pool.connect();
      client = connected;
      await connected.query("BEGIN");
      const result = await work(async (sql, values) => (await connected.query(sql, values)).rows);
      await connected.query("COMMIT");
      connected.release();
      return result;
    } catch (error) {
      client?.release(true);
      throw this.address.explain(error);
    }
  }

  async close(): Promise<void> {
    if (!this.#pool.ending) await this.#pool.end();
  }
}

function withoutNul(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutNul);
  return typeof value === "string" ? plainText(value) : value;
}

/** Anything but the server's own verdict on a statement: a lost connection, a shutdown, or a failover under way. */
function isOutage(error: unknown): boolean {
  if (isStepgateError(error)) return false;
  return !(error instanceof pg.DatabaseError) || /^(08|57P|53300|25006)/.test(error.code ?? "");
}
