import { randomUUID } from "node:crypto";
import {
  type Batch,
  type Columns,
  type Dialect,
  Outage,
  type Query,
  type Stability,
  unstorable,
} from "@stepgate/engine/internal";
import { Database } from "./database.js";
import { jobLocks } from "./job-queries.js";
import { toJsonb, translateChange, translateQuery } from "./translate.js";

/** What one jsonb value can hold. */
const MAX_BYTES = 250_000_000;
/** A batch whose guard fails. Under the number of one that is in doubt, it gives that one's outcome or keeps it out. */
const FENCE = JSON.stringify({ guards: [{ sql: "SELECT 1", rows: [] }] });
const FORGET_WRITERS = `DELETE FROM last_commits WHERE writer = ANY (ARRAY(
  SELECT writer FROM last_commits WHERE writer = $1 OR made_at < now() - interval '7 days' FOR UPDATE SKIP LOCKED))`;

export class PostgresDialect implements Dialect {
  readonly takeoverMs: number;
  readonly stability: Stability;
  readonly jobLocks: (owners: readonly string[]) => Query = jobLocks;
  /** Writes have a connection of their own, which no read can keep busy. */
  readonly #writer: Database;
  readonly #writerId = randomUUID();
  #batches = 0;

  constructor(
    private readonly reader: Database,
    readonly abandonedRuns: (() => Query) | undefined,
    private readonly beforeClose: () => Promise<void>,
  ) {
    this.takeoverMs = reader.connections.address.takeoverMs;
    this.stability = reader.connections.stability;
    this.#writer = new Database(reader.connections, 1);
  }

  async load(queries: readonly Query[]): Promise<Columns[][]> {
    const values = queries.map(({ values }) => toJsonb(values));
    const texts = queries.map((query, index) => translateQuery(query).replaceAll("$1", () => `$${index + 1}`));
    const [only] = texts;
    // Each parameter is named at least once, which a query without values would not do.
    const taking = `WITH taken AS (SELECT ${values.map((_, index) => `$${index + 1}::jsonb`)})`;
    if (texts.length === 1) return [await this.reader.all<Columns>(`${taking} ${only}`, values)];
    const parts = texts.map(
      (text, index) => `(SELECT coalesce(json_agg(part), '[]') FROM (${text}) part) AS "${index}"`,
    );
    const [row = {}] = await this.reader.all<Record<number, Columns[]>>(`${taking} SELECT ${parts}`, values);
    return Object.values(row);
  }

  async apply({ guards, changes, runIds, names }: Batch): Promise<boolean> {
    const batch = encode({
      runIds,
      names,
      guards: guards.map((guard) => ({ ...guard, sql: translateQuery(guard) })),
      changes: changes.map(({ sql, rows }) => ({ sql: translateChange(sql), rows })),
    });
    const number = ++this.#batches;
    return this.#send(number, batch).catch((error: unknown) => {
      throw error instanceof Outage ? new Outage(error.message, () => this.#send(number, FENCE)) : error;
    });
  }

  async close(): Promise<void> {
    if (this.#batches > 0) await this.#writer.tryOnce(FORGET_WRITERS, [this.#writerId]);
    await this.beforeClose();
    await Promise.all([this.reader.close(), this.#writer.close()]);
    this.reader.connections.hangUp();
  }

  async #send(number: number, batch: string): Promise<boolean> {
    const sql = "SELECT apply_batch($1, $2, $3) AS stored";
    return (await this.#writer.all<{ stored: boolean }>(sql, [this.#writerId, number, batch]))[0]?.stored === true;
  }
}

function encode(batch: object): string {
  try {
    const json = toJsonb(batch);
    if (Buffer.byteLength(json) <= MAX_BYTES) return json;
  } catch {
    // It is longer than a string can be.
  }
  throw unstorable("it is over PostgreSQL's limit of 250 MB for one write");
}
