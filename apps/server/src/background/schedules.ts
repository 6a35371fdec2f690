import { isStepgateError, type Logger } from "@stepgate/core";
import type { Engine, PipelineDefinition } from "@stepgate/engine";
import { Cron } from "croner";
import type { ScheduleInfo } from "../server-context.js";

/** A timer does not follow the wall clock when that is set, or when the machine sleeps, so none is long. */
const LONGEST_SLEEP_MS = 30_000;
const RETRY_MS = 5_000;
/** Refusals that pass by themselves. */
const PASSING = ["queue_full", "database"];

interface Job {
  readonly pipeline: string;
  schedule: NonNullable<PipelineDefinition["schedule"]>;
  readonly cron: Cron;
  next: Date | null;
  /** A slot whose run could not be stored yet. The next slot replaces it. */
  owed?: Date;
}

/** Starts each pipeline at the slots of its `schedule`. The database lets only one replica have each slot. */
export class Schedules {
  #jobs = new Map<string, Job>();
  #timer: NodeJS.Timeout | undefined;
  readonly #unsubscribe: () => void;

  constructor(
    private readonly engine: Engine,
    private readonly logger: Logger,
  ) {
    this.#unsubscribe = engine.subscribe(({ type }) => type === "reload" && this.#load());
    this.#load();
  }

  list(): ScheduleInfo[] {
    return [...this.#jobs.values()].map(({ pipeline, schedule: { cron, timezone }, next }) => ({
      pipeline,
      cron,
      timezone,
      next_run_at: next?.toISOString() ?? null,
    }));
  }

  close(): void {
    this.#unsubscribe();
    this.#jobs.clear();
    clearTimeout(this.#timer);
  }

  /** An unchanged schedule keeps its job, so that a reload at the moment of a slot does not skip it. */
  #load(): void {
    const before = this.#jobs;
    this.#jobs = new Map();
    for (const { definition } of this.engine.listPipelines()) {
      if (!definition?.schedule) continue;
      const { name: pipeline, schedule } = definition;
      const key = JSON.stringify([pipeline, schedule.cron, schedule.timezone]);
      const cron = new Cron(schedule.cron, { timezone: schedule.timezone });
      const job = before.get(key) ?? { pipeline, schedule, cron, next: cron.nextRun(new Date()) };
      job.schedule = schedule;
      this.#jobs.set(key, job);
    }
    this.#arm();
  }

  #arm(): void {
    clearTimeout(this.#timer);
    if (this.#jobs.size === 0) return;
    let delay = LONGEST_SLEEP_MS;
    for (const { next, owed } of this.#jobs.values())
      delay = Math.min(delay, next ? next.getTime() - Date.now() : delay, owed ? RETRY_MS : delay);
    this.#timer = setTimeout(() => this.#tick(), Math.max(delay, 0)).unref();
  }

  #tick(): void {
    const now = new Date();
    for (const job of this.#jobs.values()) {
      const isDue = job.next !== null && job.next <= now;
      const slot = isDue ? job.next : job.owed;
      // From now, so that a machine that slept through many slots makes up for one.
      if (isDue) job.next = job.cron.nextRun(now);
      job.owed = undefined;
      if (slot) void this.#fire(job, slot);
    }
    this.#arm();
  }

  async #fire(job: Job, slot: Date): Promise<void> {
    const { pipeline, schedule } = job;
    const { summary = `Scheduled run of ${pipeline}`, severity, labels, team } = schedule;
    const at = slot.toISOString();
    try {
      const event = { source: "schedule", summary, severity, labels, data: { scheduled_at: at } };
      await this.engine.start(pipeline, event, { team, onceKey: `schedule ${at}` });
    } catch (error) {
      const passes = isStepgateError(error) && PASSING.includes(error.code);
      const then = passes ? " It is tried again until the next slot." : "";
      this.logger.error(`The run of "${pipeline}" for ${at} did not start: ${(error as Error).message}${then}`);
      if (!passes) return;
      job.owed = slot;
      this.#arm();
    }
  }
}
