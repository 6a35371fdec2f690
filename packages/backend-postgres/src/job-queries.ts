import type { Query } from "@stepgate/engine/internal";

export const QUEUE_SCHEMA = "stepgate_queue";
export const QUEUE = "advance";
/** With a job's id after it, the owner of a run that was delivered by that job. */
export const JOB_OWNER = "job ";

/**
 * BullMQ's stalled check delivers a dead worker's jobs again. This finds what it cannot: a run whose job is gone, and
 * one whose lock lapsed before `time` because no worker was left to check.
 */
export function abandonedRuns(time: number): Query {
  const sql = `SELECT run.id, epoch, progress::bigint AS last_alive FROM pipeline_runs run
    LEFT JOIN ${QUEUE_SCHEMA}.job ON queue = '${QUEUE}' AND job.id = substr(owner, ${JOB_OWNER.length + 1}) COLLATE "default"
    WHERE owner LIKE '${JOB_OWNER}%' AND (state IS DISTINCT FROM 'active' OR locked_until_ms < ?)`;
  return { sql, values: [time] };
}

/** A claim that has checked its job's lock also makes that lock durable, since the log is written in order. */
export function jobLocks(owners: readonly string[]): Query {
  // With `id IN ?`, a plan made while the queue was empty would read the whole backlog.
  const sql = `SELECT value AS owner, (SELECT lock_token FROM ${QUEUE_SCHEMA}.job
    WHERE queue = '${QUEUE}' AND id = substr(value, ${JOB_OWNER.length + 1})) AS lock FROM each(?) wanted ORDER BY value`;
  return { sql, values: [owners] };
}
