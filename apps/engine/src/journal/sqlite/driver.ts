import { createRequire } from "node:module";
import { join } from "node:path";
import { StepgateError } from "@stepgate/core";
import type { Value } from "../dialect.js";

/** The slice of the `node:sqlite` API that the journal uses. */
export interface Statement {
  /** Also for statements that give no rows, since `run` spends time on a summary. */
  all(...values: Value[]): unknown[];
}

export interface Connection {
  exec(sql: string): void;
  prepare(sql: string): Statement;
  close(): void;
}

type Driver = { DatabaseSync: new (path: string, options?: { readOnly: boolean }) => Connection };

const DRIVER = "@photostructure/sqlite";

/** Loaded at run time, where a bundler does not look, because a native addon cannot be bundled. */
export function loadDriver(): Driver {
  const failures: string[] = [];
  const places = [import.meta.url, process.argv[1], join(process.cwd(), "index.js")];
  for (const name of [DRIVER, "node:sqlite"]) {
    for (const place of places) {
      try {
        if (place) return createRequire(place)(name);
      } catch (error) {
        failures.push(String((error as Error).message).split("\n")[0] ?? "");
      }
    }
  }
  throw new StepgateError(
    `SQLite could not be loaded (${failures[0]}). Install ${DRIVER}@1 beside the program, or use Node 22.13 or later.`,
    { code: "database" },
  );
}
