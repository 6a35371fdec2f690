import { join } from "node:path";
import { openSqliteBackend } from "@stepgate/engine/backend";
import { tempDirectory } from "@stepgate/test-support";

/** Each gives an empty database for the current test: its URL, and the way to open one more backend on it. */
export const BACKENDS = [
  {
    name: "SQLite",
    async createDatabase() {
      const path = join(tempDirectory(), "runs.db");
      return { url: `sqlite:///${path}`, open: () => openSqliteBackend(path) };
    },
  },
];
