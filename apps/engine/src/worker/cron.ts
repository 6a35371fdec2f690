/** A timer does not follow the wall clock when that is set, or when the machine sleeps, so none is long. */
const LONGEST_SLEEP_MS = 30_000;
export const CRON_RETRY_MS = 5_000;

export interface CronJob {
  /** The same in every process that has this schedule. */
  readonly key: string;
  /** The first slot after a time, or Infinity. */
  next(after: number): number;
  /** Never rejects. False asks for another try, until the next slot. */
  start(slot: number): Promise<boolean>;
}

/** Starts the job at each slot from now on. Gives the way to stop. */
export type RunCronJob = (job: CronJob) => () => Promise<void>;

export function runOnTimer(job: CronJob): () => Promise<void> {
  let next = job.next(Date.now());
  let timer: NodeJS.Timeout | undefined;
  const attempt = async (slot: number, until: number): Promise<void> => {
    if (next === until && !(await job.start(slot))) setTimeout(attempt, CRON_RETRY_MS, slot, until).unref();
  };
  const tick = (): void => {
    const [slot, now] = [next, Date.now()];
    if (slot <= now) {
      // From now, so that a machine that slept through many slots makes up for one.
      next = job.next(now);
      void attempt(slot, next);
    }
    timer = setTimeout(tick, Math.min(next - now, LONGEST_SLEEP_MS)).unref();
  };
  tick();
  return async () => {
    clearTimeout(timer);
    next = Number.NaN;
  };
}
