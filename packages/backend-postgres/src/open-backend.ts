import { type Backend, type BackendOptions, type Dispatcher, LocalDispatcher } from "@stepgate/engine/internal";
import { Address } from "./address.js";
import { Database } from "./database.js";
import { PostgresJournal } from "./postgres-journal.js";
import { migrate } from "./schema.js";
import { SharedDispatcher } from "./shared-dispatcher.js";
import { sharedFiles } from "./shared-files.js";

const READ_CONNECTIONS = 2;
const POLL_MS = 250;

/** For the engine alone, which calls it for a `postgresql://` URL. It creates or updates the tables. */
export async function openBackend({ url, sharesWork, logger }: BackendOptions): Promise<Backend> {
  const address = new Address(url);
  const db = new Database(address, READ_CONNECTIONS);
  try {
    await migrate(db);
    const dispatcher: Dispatcher = sharesWork
      ? new SharedDispatcher(await (await import("./delivery.js")).Delivery.open(address, logger))
      : new LocalDispatcher();
    return { journal: new PostgresJournal(db), dispatcher, pollMs: POLL_MS, files: sharedFiles(db) };
  } catch (error) {
    await db.close();
    throw error;
  }
}
