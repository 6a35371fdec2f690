import { StepgateError } from "@stepgate/core";
import type { Database, Query } from "./database.js";
import { COMMIT } from "./sql/commit.js";
import { OPERATIONS } from "./sql/operations.js";
import { PRUNED_EVENTS } from "./sql/pruned-events.js";
import { TABLES } from "./sql/tables.js";
import { TRANSITIONS } from "./sql/transitions.js";
import { WRITES } from "./sql/writes.js";

/** The schema's version is the length of this list. A released entry never changes: append another. */
const MIGRATIONS: readonly string[] = [
  `CREATE TABLE stepgate_version (version integer NOT NULL); INSERT INTO stepgate_version VALUES (0);
   ${TABLES} ${TRANSITIONS} ${WRITES} ${OPERATIONS} ${COMMIT}`,
  PRUNED_EVENTS,
];

/** Brings the schema `stepgate` up to date. One that is newer, or is not ours, is refused before anything is written. */
export async function migrate(db: Database): Promise<void> {
  await db.transaction(async (query) => {
    if ((await readVersion(query, db.label)) === MIGRATIONS.length) return;
    if ((await query("SELECT WHERE current_setting('server_encoding') = 'UTF8'")).length === 0) {
      throw new StepgateError(`${db.label} cannot hold all text. Use a database created with ENCODING 'UTF8'.`, {
        code: "database",
      });
    }
    await query("SELECT pg_advisory_xact_lock(1400139879, 0)");
    // Another process may have migrated it meanwhile.
    const found = await readVersion(query, db.label);
    // Even with IF NOT EXISTS this takes a right that a user who was given the schema may lack.
    if ((await query("SELECT FROM pg_namespace WHERE nspname = 'stepgate'")).length === 0)
      await query("CREATE SCHEMA stepgate");
    for (const migration of MIGRATIONS.slice(found)) await query(migration);
    await query(`UPDATE stepgate.stepgate_version SET version = ${MIGRATIONS.length}`);
  });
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
