import { join } from "node:path";
import { openBackend } from "@stepgate/backend-postgres";
import { SILENT_LOGGER } from "@stepgate/core/host";
import { openSqliteBackend } from "@stepgate/engine/internal";
import { tempDirectory } from "@stepgate/test-support";
import { INITDB, postgres } from "@stepgate/test-support/harness/postgres";

const SQLITE = {
  name: "SQLite",
  async createDatabase() {
    const path = join(tempDirectory(), "runs.db");
    return { url: `sqlite:///${path}`, open: () => openSqliteBackend(path) };
  },
};

const POSTGRESQL = {
  name: "PostgreSQL",
  async createDatabase() {
    const url = await (await postgres()).createDatabase();
    // An engine that is given the URL delivers through BullMQ, and is soon missed when it is killed.
    return {
      url: `${url}?takeover_seconds=4`,
      open: () => openBackend({ url, sharesWork: false, logger: SILENT_LOGGER }),
    };
  },
};

/** Each gives an empty database for the current test: its URL, and the way to open one more backend on it. */
export const BACKENDS = INITDB ? [SQLITE, POSTGRESQL] : [SQLITE];
