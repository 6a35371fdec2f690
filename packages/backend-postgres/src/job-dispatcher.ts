import type { Logger } from "@stepgate/core";
import type { Delivery, Dispatcher } from "@stepgate/engine/internal";
import {
  type Job,
  type JobProgress,
  type JobsOptions,
  type PostgresConnectionOptions,
  type PostgresQueueBackend,
  Queue,
  Worker,
} from "bullmq";
import type { Connections } from "./connections.js";
import { JOB_OWNER, QUEUE } from "./job-queries.js";
import { queueBackend, queueConnection } from "./queue-backend.js";

const MAX_BULK = 200;
/** Behind a backlog a new run most likely has its job, so a sweep sends only the oldest again. */
const REMINDERS_WHEN_BUSY = 50;
/** What BullMQ says to a worker that was frozen, about the jobs that have gone to others. */
const LOST_JOB = /could not renew lock|Missing (lock|key)|Lock mismatch|is not in the active state/;

type JobData = { readonly dueAt?: number };
type NewJob = { readonly name: string; readonly data: JobData; readonly opts: JobsOptions };

/** Shares runs among processes through BullMQ. A job is named after its run, and is active while the run is in memory. */
export class JobDispatcher implements Dispatcher {
  readonly #queue: Pick<Queue, "addBulk" | "isPaused" | "waitUntilReady" | "close">;
  readonly #worker: Worker<JobData, void, string, PostgresQueueBackend, JobProgress, PostgresConnectionOptions>;
  readonly #outbox = new Map<string, NewJob>();
  readonly #active = new Set<Promise<void>>();
  #advance: (delivery: Delivery) => Promise<void> = async () => {};
  #sending: Promise<void> | undefined;
  #lastError = "";
  #state: "open" | "closing" | "closed" = "open";

  private constructor(
    private readonly connections: Connections,
    private readonly logger: Logger,
  ) {
    const { takeoverMs } = connections.address;
    const backend = queueBackend(connections);
    this.#queue = new Queue(QUEUE, { connection: queueConnection(connections, 1) }, backend).on("error", this.#report);
    const options = {
      connection: queueConnection(connections, 2),
      autorun: false,
      lockDuration: takeoverMs,
      lockRenewTime: takeoverMs * 0.4,
      stalledInterval: Math.ceil(takeoverMs * 0.15),
      maxStalledCount: 1_000_000,
      drainDelay: 10,
      runRetryDelay: 500,
    };
    this.#worker = new Worker(QUEUE, (job) => this.#process(job), options, backend);
    this.#worker.on("error", this.#report);
  }

  static async open(connections: Connections, logger: Logger): Promise<JobDispatcher> {
    const dispatcher = new JobDispatcher(connections, logger);
    try {
      await Promise.all([dispatcher.#queue.waitUntilReady(), dispatcher.#worker.waitUntilReady()]);
      return dispatcher;
    } catch (error) {
      await dispatcher.close();
      throw connections.address.explain(error);
    }
  }

  get freeSlots(): number {
    return this.#worker.isRunning() ? Math.max(0, this.#worker.concurrency - this.#active.size) : 0;
  }

  wake(runId: string, urgent: boolean, isReminder = false): void {
    if (isReminder && !urgent && this.freeSlots === 0 && this.#outbox.size >= REMINDERS_WHEN_BUSY) return;
    // Jobs with no priority go first.
    if (urgent || !this.#outbox.has(runId)) this.#add(runId, runId, {}, { priority: urgent ? undefined : 1 });
  }

  /** It has an id of its own, or it would swallow a wake-up for the present. */
  wakeLater(runId: string, dueAt: number, delayMs: number): void {
    this.#add(`${runId} ${dueAt}`, runId, { dueAt }, { delay: Math.ceil(delayMs) });
  }

  work(advance: (delivery: Delivery) => Promise<void>, concurrency: number): void {
    this.#advance = advance;
    this.#worker.concurrency = concurrency;
    this.#worker.run().catch(this.#report);
  }

  /** A run with no job would have nobody to notice its worker's death. */
  reserve(): undefined {}

  async check(): Promise<void> {
    await Promise.all([this.#queue.isPaused(), this.#worker.getBackend().hasQueueMetaField("paused")]).catch(
      (error: unknown) => {
        this.#report(error);
        throw this.connections.address.explain(error);
      },
    );
  }

  async close(): Promise<void> {
    if (this.#state !== "open") return;
    this.#state = "closing";
    const closing = this.#worker.close();
    await Promise.all(this.#active);
    await this.connections.closeSoon(closing);
    this.#state = "closed";
    await this.connections.closeSoon(Promise.resolve(this.#sending).then(() => this.#queue.close()));
  }

  async #process(job: Job<JobData>): Promise<void> {
    this.#lastError = "";
    // It was taken just as the worker closed, so another process must get it.
    if (this.#state !== "open") return this.wake(job.name, true);
    let hasLentSlot = false;
    const freeSlot = (): void => {
      hasLentSlot = true;
      void this.#addSlot().catch(this.#report);
    };
    // Whoever takes the job over needs to know how long ago its step was cut off.
    const mark = setInterval(
      () => job.updateProgress(Date.now()).catch(this.#report),
      this.connections.address.takeoverMs,
    );
    const lastAlive = Number(job.progress) || undefined;
    const held = { owner: `${JOB_OWNER}${job.id}`, lock: job.token, lastAlive, freeSlot };
    const advancing = this.#advance({ runId: job.name, dueAt: job.data.dueAt, job: held });
    this.#active.add(advancing);
    await advancing;
    this.#active.delete(advancing);
    clearInterval(mark);
    if (hasLentSlot) this.#worker.concurrency -= 1;
  }

  async #addSlot(): Promise<void> {
    this.#worker.concurrency += 1;
    // A worker whose slots are all full sees a new one only when it is resumed.
    await this.#worker.pause(true);
    if (this.#state === "open") await this.#worker.resume();
  }

  #add(id: string, name: string, data: JobData, options: JobsOptions): void {
    if (this.#state === "closed") return;
    // Without `keepLastIfActive`, a wake-up that is sent just before the run's job ends would be lost.
    const opts = {
      ...options,
      removeOnComplete: true,
      removeOnFail: true,
      deduplication: { id, keepLastIfActive: true },
    };
    this.#outbox.set(id, { name, data, opts });
    this.#sending ??= this.#send();
  }

  async #send(): Promise<void> {
    await new Promise(setImmediate);
    while (this.#outbox.size > 0) {
      const jobs = [...this.#outbox.values()];
      this.#outbox.clear();
      // What an outage loses here, the sweep finds.
      try {
        while (jobs.length > 0) await this.#queue.addBulk(jobs.splice(0, MAX_BULK));
      } catch (error) {
        this.#report(error);
      }
    }
    this.#sending = undefined;
  }

  readonly #report = (error: unknown): void => {
    if (LOST_JOB.test((error as Error).message)) return;
    this.connections.noteFailure(error);
    const { message } = this.connections.address.explain(error);
    if (message !== this.#lastError && this.#state === "open")
      this.logger.warn(`Runs may be delivered late. ${message}`);
    this.#lastError = message;
  };
}
