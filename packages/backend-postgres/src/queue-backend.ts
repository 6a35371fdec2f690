import { setTimeout as sleep } from "node:timers/promises";
import {
  type BackendFactory,
  PostgresConnection,
  type PostgresConnectionOptions,
  PostgresQueueBackend,
  type QueueBaseOptions,
} from "bullmq";
import type { Connections } from "./connections.js";
import { QUEUE_SCHEMA } from "./job-queries.js";

const PAUSE_AFTER_ERROR_MS = 500;

/** BullMQ's `connection` option, for a pool of that size. */
export function queueConnection(connections: Connections, max: number): PostgresConnectionOptions {
  // A job lost in a crash is found again by the sweep, so none is worth waiting for the disk.
  const settings = {
    search_path: QUEUE_SCHEMA,
    synchronous_commit: "off",
    enable_seqscan: "off",
    enable_bitmapscan: "off",
  };
  return { ...connections.config(settings), schema: QUEUE_SCHEMA, migrate: true, max };
}

export function queueBackend(
  connections: Connections,
): BackendFactory<PostgresQueueBackend, PostgresConnectionOptions> {
  return (name, options) => new QueueBackend(connections, name, options);
}

/** BullMQ's PostgreSQL backend, changed where it would go wrong in an outage. */
class QueueBackend extends PostgresQueueBackend {
  constructor(
    private readonly connections: Connections,
    name: string,
    options: QueueBaseOptions<PostgresConnectionOptions>,
  ) {
    super(new PostgresConnection(options.connection), name, options, true);
  }

  /** In seconds. With delayed jobs ahead it would trust its notifications for an hour. */
  override get maximumBlockTimeout(): number {
    return 10;
  }

  /** The worker would ask again at once. */
  override moveToActive(token: string, name?: string): ReturnType<PostgresQueueBackend["moveToActive"]> {
    return super.moveToActive(token, name).catch(async (error: unknown) => {
      await sleep(PAUSE_AFTER_ERROR_MS);
      throw error;
    });
  }

  override async moveStalledJobsToWait(): Promise<string[]> {
    // After an outage every lock has lapsed, so the workers get time to renew theirs.
    const { stability, address } = this.connections;
    if (!stability.hasLasted(address.takeoverMs)) return [];
    const stalled = await super.moveStalledJobsToWait();
    // Their runs have begun, and must not queue behind new ones. One that a worker has taken already needs no help.
    for (const id of stalled) await this.changePriority(id, 0).catch(() => {});
    return stalled;
  }
}
