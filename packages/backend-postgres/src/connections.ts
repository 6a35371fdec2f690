import { Socket } from "node:net";
import { isStepgateError, StepgateError } from "@stepgate/core";
import { Stability } from "@stepgate/engine/internal";
import pg from "pg";
import { Address } from "./address.js";

/** For making a connection, and for the first try of a statement. */
export const DEADLINE_MS = 10_000;
const GOODBYE_MS = 2_000;

/** All of one engine's connections to the server, BullMQ's included. Every wait on them has a deadline. */
export class Connections {
  readonly stability = new Stability();
  readonly #sockets = new Set<Socket>();

  private constructor(readonly address: Address) {}

  /** Refuses a server that cannot be reached, and a pooler that does not keep sessions. */
  static async open(url: string): Promise<Connections> {
    const connections = new Connections(new Address(url));
    try {
      await connections.#inspect();
      return connections;
    } catch (error) {
      connections.hangUp();
      throw connections.address.explain(error);
    }
  }

  /** `settings` are PostgreSQL's. They are set by a statement, because PgBouncer refuses them at the start. */
  config(settings: Readonly<Record<string, string>> = {}): Omit<pg.PoolConfig, "password"> {
    const all = Object.entries({ default_transaction_isolation: "read committed", jit: "off", ...settings });
    return {
      connectionString: this.address.connectionString,
      fallback_application_name: "stepgate",
      connectionTimeoutMillis: DEADLINE_MS,
      query_timeout: DEADLINE_MS,
      idleTimeoutMillis: 60_000,
      keepAlive: true,
      keepAliveInitialDelayMillis: 10_000,
      stream: () => {
        const socket: Socket = new Socket().once("close", () => this.#sockets.delete(socket));
        this.#sockets.add(socket);
        return socket;
      },
      // A broken connection is dropped by its pool, and a query on it rejects.
      onConnect: async (client) => {
        await client
          .on("error", () => {})
          .query(`SELECT ${all.map(([name, value]) => `set_config('${name}', '${value}', false)`)}`);
      },
    };
  }

  async connect(): Promise<pg.Client> {
    const client = new pg.Client(this.config()).on("error", () => {});
    await client.connect();
    return client;
  }

  /** Notes a failure, and gives whether it is an outage: anything but the server's own verdict on a statement. */
  noteFailure(error: unknown): boolean {
    if (isStepgateError(error)) return false;
    if (error instanceof pg.DatabaseError && !/^(08|57P|53300|25006)/.test(error.code ?? "")) return false;
    this.stability.disturb();
    // What stalls one connection has most likely stalled them all, and one that only listens would never find out.
    if ((error as Error).message === "Query read timeout") this.hangUp();
    return true;
  }

  /** A stalled connection never answers a goodbye. */
  async closeSoon(closing: Promise<unknown>): Promise<void> {
    const timer = setInterval(() => this.hangUp(), GOODBYE_MS);
    await closing.catch(() => {});
    clearInterval(timer);
  }

  hangUp(): void {
    for (const socket of this.#sockets) socket.destroy();
  }

  async #inspect(): Promise<void> {
    const ask = async (client: pg.Client): Promise<{ pid: number; uptime: number }> =>
      (
        await client.query(
          "SELECT pg_backend_pid() AS pid, extract(epoch FROM now() - pg_postmaster_start_time()) AS uptime",
        )
      ).rows[0];
    const client = await this.connect();
    const { pid, uptime } = await ask(client);
    // Nobody could renew a lock or send a heartbeat while the server was down.
    if (uptime * 1000 < this.address.takeoverMs) this.stability.disturb();
    // A pooler makes up the process id that it gives at the start.
    if ((client as unknown as { processID: number }).processID !== pid) {
      const other = await this.connect();
      await other.query("BEGIN");
      if ((await ask(other)).pid === pid || (await ask(client)).pid !== pid) {
        throw new StepgateError(
          `${this.address.label} is behind a pooler in transaction mode, which does not carry LISTEN or session settings. Set pool_mode = session for this database, or connect directly.`,
          { code: "bad_config" },
        );
      }
      await other.query("ROLLBACK");
      await this.closeSoon(other.end());
    }
    await this.closeSoon(client.end());
  }
}
