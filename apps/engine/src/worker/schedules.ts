import { isStepgateError, type Logger } from "@stepgate/core";
import type { Engine, Schedules } from "../api/engine.js";
import type { Schedule } from "../definition/definition.js";
import { type RunCronJob, runOnTimer } from "./cron.js";
import { startRetention } from "./prune.js";

/** Refusals that pass by themselves. */
const PASSING = ["queue_full", "database"];

/** Starts each pipeline at the slots of its `schedule`. The journal's once-key makes one run of a slot, whoever asks. */
export async function startSchedules(engine: Engine, logger: Logger, run: RunCronJob = runOnTimer): Promise<Schedules> {
  const { Cron } = await import("croner");
  let jobs = new Map<string, Job>();

  function add(key: string, pipeline: string, schedule: Schedule): Job {
    const cron = new Cron(schedule.cron, { timezone: schedule.timezone });
    const next = (after: number): number => cron.nextRun(new Date(after))?.getTime() ?? Infinity;
    const start = (slot: number): Promise<boolean> => startRun(engine, job, new Date(slot).toISOString(), logger);
    const job: Job = { pipeline, schedule, next, stop: run({ key, next, start }) };
    return job;
  }

  /** An unchanged schedule keeps its job, so that a reload at the moment of a slot does not skip it. */
  function load(): void {
    const before = jobs;
    jobs = new Map();
    for (const { definition } of engine.listPipelines()) {
      if (!definition?.schedule) continue;
      const { name, schedule } = definition;
      const key = JSON.stringify([name, schedule.cron, schedule.timezone]);
      jobs.set(key, Object.assign(jobs.get(key) ?? before.get(key) ?? add(key, name, schedule), { schedule }));
    }
    for (const [key, job] of before) if (!jobs.has(key)) void job.stop();
  }

  load();
  const unsubscribe = engine.subscribe(({ type }) => type === "reload" && load());
  const stopRetention = startRetention(engine, logger);
  return {
    list: () =>
      [...jobs.values()].map(({ pipeline, schedule: { cron, timezone }, next }) => ({
        pipeline,
        cron,
        timezone,
        // Null for a schedule that never fires.
        next_run_at: new Date(next(Date.now())).toJSON(),
      })),
    async close() {
      unsubscribe();
      stopRetention();
      const stopping = [...jobs.values()].map((job) => job.stop());
      jobs.clear();
      await Promise.all(stopping);
    },
  };
}

interface Job {
  readonly pipeline: string;
  readonly schedule: Schedule;
  next(after: number): number;
  stop(): Promise<void>;
}

async function startRun(engine: Engine, { pipeline, schedule }: Job, at: string, logger: Logger): Promise<boolean> {
  const { summary = `Scheduled run of ${pipeline}`, severity, labels, team } = schedule;
  try {
    const event = { source: "schedule", summary, severity, labels, data: { scheduled_at: at } };
    await engine.start(pipeline, event, { team, onceKey: `schedule ${at}` });
    return true;
  } catch (error) {
    const passes = isStepgateError(error) && PASSING.includes(error.code);
    const then = passes ? " It is tried again until the next slot." : "";
    logger.error(`The run of "${pipeline}" for ${at} did not start: ${(error as Error).message}${then}`);
    return !passes;
  }
}
