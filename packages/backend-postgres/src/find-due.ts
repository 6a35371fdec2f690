import type { Due, DueFilter } from "@stepgate/engine/internal";
import type { Database } from "./database.js";
import { attendance } from "./sql/operations.js";
import { IS_FRESH } from "./sql/tables.js";

const BATCH = 1000;

function takeable(isFresh: boolean): string {
  return `FROM pipeline_runs WHERE ${IS_FRESH} IS ${isFresh} AND owner IS NULL AND ${attendance("$1", "$2")}
    AND definition_hash <> ALL ($3)`;
}

function ready(isFresh: boolean): string {
  return `ARRAY(SELECT id ${takeable(isFresh)} AND wake_at <= $4 ORDER BY wake_at, sequence LIMIT ${BATCH})`;
}

const DUE = `SELECT ${ready(false)} AS urgent, ${ready(true)} AS fresh,
  (SELECT wake_at ${takeable(false)} AND wake_at > $4 ORDER BY wake_at LIMIT 1) AS "nextWakeAt",
  (SELECT coalesce(json_agg(run), '[]') FROM (
     SELECT id AS "runId", epoch, status = 'cancelled' AS cancelled, wake_at IS NOT NULL AS signalled
     FROM pipeline_runs WHERE owner = $1) run) AS owned,
  coalesce((SELECT min(notice_at) FROM waits) <= $4, false) AS "hasWaitNotices",
  EXISTS (SELECT FROM dead_owners WHERE id <> $1) AS "hasDeadOwners"`;

type Found = Omit<Due, "runs"> & { urgent: string[]; fresh: string[]; hasDeadOwners: boolean };

export async function findDue(
  db: Database,
  ownerId: string,
  { attendedOnly, skipDefinitions }: DueFilter,
  now: number,
): Promise<{ due: Due; hasDeadOwners: boolean }> {
  const [found] = await db.all<Found>(DUE, ownerId, attendedOnly, skipDefinitions, Math.floor(now));
  const { urgent, fresh, hasDeadOwners, ...rest } = found as Found;
  const runs = [...urgent.map((id) => ({ id, urgent: true })), ...fresh.map((id) => ({ id, urgent: false }))];
  return { due: { ...rest, runs }, hasDeadOwners };
}
