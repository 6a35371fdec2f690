import { randomUUID } from "node:crypto";
import type { Logger } from "@stepgate/core";
import { createPostgresBackend, Queue, Worker } from "bullmq";
import type { Address } from "./address.js";

const QUEUE = "advance";
const JOB_OPTIONS = { removeOnComplete: true, removeOnFail: true };
/** A job is held only while its run is handed to the engine, so its lock is short and never renewed. */
const WORKER_OPTIONS = {
  autorun: false,
  lockDuration: 5_000,
  stalledInterval: 2_500,
  maxStalledCount: 1_000,
  drainDelay: 0.25,
};

export interface Job {
  readonly runId: string;
  finish(): Promise<unknown>;
  giveBack(): Promise<unknown>;
}

/** BullMQ's queue of "advance this run", in the schema `stepgate_queue`. */
export class Delivery {
  #lastError = "";
  #isClosed = false;

  private constructor(
    private readonly queue: Pick<Queue, "addBulk" | "close">,
    private readonly worker: Pick<Worker, "getNextJob" | "startStalledCheckTimer" | "close">,
    private readonly address: Address,
    private readonly logger: Logger,
  ) {}

  static async open(address: Address, logger: Logger): Promise<Delivery> {
    // A job lost in a crash is found again by the sweep, so none is worth waiting for the disk.
    const pool = { ...address.poolConfig(["synchronous_commit=off"]), schema: "stepgate_queue", migrate: true };
    const queue = new Queue(QUEUE, { connection: { ...pool, max: 1 } }, createPostgresBackend);
    const worker = new Worker(
      QUEUE,
      null,
      { ...WORKER_OPTIONS, connection: { ...pool, max: 2 } },
      createPostgresBackend,
    );
    const delivery = new Delivery(queue, worker, address, logger);
    queue.on("error", delivery.report);
    worker.on("error", delivery.report);
    try {
      await Promise.all([queue.waitUntilReady(), worker.waitUntilReady()]);
      await worker.startStalledCheckTimer();
      return delivery;
    } catch (error) {
      await delivery.close();
      throw address.explain(error);
    }
  }

  async add(wakeUps: readonly (readonly [runId: string, urgent: boolean])[]): Promise<void> {
    await this.queue.addBulk(
      wakeUps.map(([id, urgent]) => ({
        name: id,
        data: {},
        // Jobs with no priority go first. Without `keepLastIfActive`, a wake-up sent while the job is held would be lost.
        opts: { ...JOB_OPTIONS, priority: urgent ? undefined : 1, deduplication: { id, keepLastIfActive: true } },
      })),
    );
  }

  /** Waits for a job, but only briefly, so that closing need not interrupt it. */
  async take(): Promise<Job | undefined> {
    const token = randomUUID();
    const job = await this.worker.getNextJob(token);
    if (!job) return undefined;
    this.#lastError = "";
    return {
      runId: job.name,
      finish: () => job.moveToCompleted(null, token, false),
      giveBack: () => job.moveToWait(token),
    };
  }

  readonly report = (error: unknown): void => {
    const { message } = this.address.explain(error);
    if (message !== this.#lastError && !this.#isClosed) this.logger.warn(`Runs may be delivered late. ${message}`);
    this.#lastError = message;
  };

  async close(): Promise<void> {
    this.#isClosed = true;
    await Promise.allSettled([this.worker.close(), this.queue.close()]);
  }
}
