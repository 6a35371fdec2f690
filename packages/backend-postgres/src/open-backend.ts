import { type Backend, type BackendOptions, Journal, LocalDispatcher, type Query } from "@stepgate/engine/internal";
import { Connections } from "./connections.js";
import { Database } from "./database.js";
import { PostgresDialect } from "./dialect.js";
import { abandonedRuns, QUEUE_SCHEMA } from "./job-queries.js";
import { NotifyPeers } from "./notify-peers.js";
import { migrate } from "./schema.js";
import { sharedFiles } from "./shared-files.js";

const READ_CONNECTIONS = 2;
/** BullMQ and NOTIFY bring the work, so this only finds what a crash or an outage has lost. */
const SWEEP_MS = 5_000;
const ONE_SHOT_POLL_MS = 250;

/** For the engine alone, which calls it for a `postgresql://` URL. It creates or updates the tables. */
export async function openBackend({ url, sharesWork, logger }: BackendOptions): Promise<Backend> {
  const connections = await Connections.open(url);
  const db = new Database(connections, READ_CONNECTIONS);
  const peers = new NotifyPeers(db);
  try {
    await migrate(db);
    const hasQueue =
      sharesWork || (await db.all("SELECT WHERE to_regclass($1) IS NOT NULL", [`${QUEUE_SCHEMA}.job`])).length > 0;
    // A worker leaves a lock that has just lapsed to BullMQ.
    const abandoned = (): Query => abandonedRuns(Date.now() - (sharesWork ? connections.address.takeoverMs : 0));
    const journal = new Journal(new PostgresDialect(db, hasQueue ? abandoned : undefined, () => peers.close()));
    const parts = { journal, peers, files: sharedFiles(db, peers) };
    if (!sharesWork) return { ...parts, dispatcher: new LocalDispatcher(), pollMs: ONE_SHOT_POLL_MS };
    await peers.startListening();
    const { JobDispatcher } = await import("./job-dispatcher.js");
    return { ...parts, dispatcher: await JobDispatcher.open(connections, logger), pollMs: SWEEP_MS };
  } catch (error) {
    await Promise.all([peers.close(), db.close()]);
    throw error;
  }
}
