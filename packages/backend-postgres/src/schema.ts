import { StepgateError } from "@stepgate/core";
import type { Database, Query } from "./database.js";
import { MIGRATIONS } from "./migrations.js";

/** Brings the schema `stepgate` up to date. One that is newer, or is not ours, is refused before anything is written. */
export async function migrate(db: Database): Promise<void> {
  if ((await readVersion((sql) => db.all(sql, []), db.label)) === MIGRATIONS.length) return;
  await db.transaction(async (query) => {
    if ((await query("SELECT WHERE current_setting('server_encoding') = 'UTF8'")).length === 0) {
      throw new StepgateError(`${db.label} cannot hold all text. Use a database created with ENCODING 'UTF8'.`, {
        code: "database",
      });
    }
    await query("SELECT pg_advisory_xact_lock(1400139879, 0)");
    // Another process may have migrated it meanwhile.
    const found = await readVersion(query, db.label);
    if (found === 1) await refuseLiveOwners(query, db.label);
    // Even with IF NOT EXISTS this takes a right that a user who was given the schema may lack.
    if ((await query("SELECT FROM pg_namespace WHERE nspname = 'stepgate'")).length === 0)
      await query("CREATE SCHEMA stepgate");
    for (const migration of MIGRATIONS.slice(found)) await query(migration);
    await query(`UPDATE stepgate.stepgate_version SET version = ${MIGRATIONS.length}`);
  });
}

/** A process of the first version could not store the results of the steps that it has begun. */
async function refuseLiveOwners(query: Query, label: string): Promise<void> {
  if ((await query("SELECT FROM owners WHERE heartbeat_at + patience > now()")).length === 0) return;
  throw new StepgateError(
    `${label} is in use by an older Stepgate, and was left untouched. Stop all of its processes, then start this one. One that was killed counts for takeover_seconds.`,
    { code: "conflict" },
  );
}

async function readVersion(query: Query, label: string): Promise<number> {
  const tables = await query<{ relname: string }>(
    "SELECT relname FROM pg_class JOIN pg_namespace space ON space.oid = relnamespace WHERE nspname = 'stepgate'",
  );
  if (tables.length === 0) return 0;
  if (!tables.some(({ relname }) => relname === "stepgate_version")) {
    throw new StepgateError(
      `The schema "stepgate" in ${label} holds another program's tables, and was left untouched. Point database.url at another database.`,
      { code: "database_foreign" },
    );
  }
  const [{ version } = { version: 0 }] = await query<{ version: number }>("TABLE stepgate.stepgate_version");
  if (version > MIGRATIONS.length) {
    throw new StepgateError(
      `${label} was written by a newer Stepgate (schema ${version}; this one reads up to ${MIGRATIONS.length}), and was left untouched. Upgrade Stepgate.`,
      { code: "database_newer" },
    );
  }
  return version;
}
