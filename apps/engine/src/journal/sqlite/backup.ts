import { randomBytes } from "node:crypto";
import {
  closeSync,
  existsSync,
  fsyncSync,
  linkSync,
  lstatSync,
  openSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { isStepgateError, StepgateError } from "@stepgate/core";
import { ENDED } from "../process-identity.js";
import { type Connection, loadDriver } from "./driver.js";
import { databaseError } from "./errors.js";
import { readVersion } from "./schema.js";

/** SQLite takes a file with one of these endings as part of the database that it is named after. */
const SIDE_FILES: readonly string[] = ["-wal", "-shm", "-journal"];
const NO_HARD_LINKS = /^(EPERM|ENOTSUP|EOPNOTSUPP|ENOSYS)$/;
const CHECK_SOURCE = "Check --config and database.url.";

const ADVICE: readonly (readonly [RegExp, string])[] = [
  [/is full|I\/O error|ENOSPC|EDQUOT|EFBIG|EIO/, "Free some space on its disk, or name a file on another."],
  [/ENOENT|ENOTDIR/, "Create its folder first."],
  [/EACCES|EPERM|EROFS/, "Name a folder that this user can write."],
  [/malformed/, "The database is damaged. Keep your earlier backups."],
];

export interface Backup {
  readonly runs: number;
  readonly bytes: number;
}

/**
 * Copies a database as it is at one moment, while others go on writing to it. The source is only read.
 * The copy has another name until it is whole, checked and on disk. It blocks the event loop.
 */
export function backUpSqlite(path: string, file: string): Backup {
  const source = openSource(path);
  // Named so that no pattern for backups matches what a kill leaves behind.
  const partial = join(dirname(file), `incomplete-${randomBytes(6).toString("hex")}.tmp`);
  let descriptor: number | undefined;
  try {
    refuseTakenName(path, file);
    descriptor = openSync(partial, "wx", 0o600);
    // One read transaction. SQLite's backup API would start again at each write by another process.
    source.prepare("VACUUM INTO ?").all(partial);
    const runs = finish(partial);
    fsyncSync(descriptor);
    const bytes = statSync(partial).size;
    putInPlace(partial, file);
    return { runs, bytes };
  } catch (error) {
    if (isStepgateError(error)) throw error;
    // The system's messages end with the call and its path, which is not the one that the user gave.
    const cause = (error as Error).message.replace(/, \w+ '.*$/s, "");
    const advice = ADVICE.find(([pattern]) => pattern.test(cause))?.[1] ?? "";
    throw new StepgateError(`${file} was not written: ${cause}. ${advice}`.trim(), { code: "database", cause: error });
  } finally {
    source.close();
    if (descriptor !== undefined) {
      closeSync(descriptor);
      for (const ending of ["", ...SIDE_FILES]) rmSync(partial + ending, { force: true });
    }
  }
}

function openSource(path: string): Connection {
  let connection: Connection | undefined;
  try {
    if (!statSync(path, { throwIfNoEntry: false }))
      throw new StepgateError(`There is no database at ${path}. ${CHECK_SOURCE}`, { code: "not_found" });
    connection = new (loadDriver().DatabaseSync)(path, { readOnly: true });
    connection.exec("PRAGMA busy_timeout = 10000");
    if (readVersion(connection, path) === 0)
      throw new StepgateError(`${path} is empty. ${CHECK_SOURCE}`, { code: "not_found" });
    return connection;
  } catch (error) {
    connection?.close();
    throw databaseError(error, path, `Run this as the user who runs Stepgate. ${CHECK_SOURCE}`);
  }
}

function refuseTakenName(path: string, file: string): void {
  const [database, target] = [realpathSync(path), join(realpathSync(dirname(file)), basename(file))];
  if (["", ...SIDE_FILES].some((ending) => target === database + ending))
    throw new StepgateError(`${file} belongs to the database itself. Name a new file.`, { code: "bad_file" });
  for (const ending of ["", ...SIDE_FILES])
    if (lstatSync(file + ending, { throwIfNoEntry: false })) throw taken(file + ending);
}

function taken(file: string): StepgateError {
  return new StepgateError(`${file} exists, and was left untouched. Name a new file.`, { code: "bad_file" });
}

/** Makes the copy fit to be restored, and checks it. Gives the number of its runs. */
function finish(file: string): number {
  const copy = new (loadDriver().DatabaseSync)(file);
  try {
    // Otherwise a restored copy would leave these processes' runs to them for as long as they seem to live.
    copy.prepare("UPDATE owners SET started = ?").all(ENDED);
    // A restore must not bring back a session that has been closed since. Older schemas have none.
    if (copy.prepare("SELECT 1 FROM sqlite_master WHERE name = 'sessions'").all().length > 0)
      copy.exec("DELETE FROM sessions");
    const [{ integrity_check: result }] = copy.prepare("PRAGMA integrity_check(1)").all() as [
      { integrity_check: string },
    ];
    if (result !== "ok") throw new Error(`the copy is malformed (${result})`);
    const [{ runs }] = copy.prepare("SELECT count(*) AS runs FROM pipeline_runs").all() as [{ runs: number }];
    return runs;
  } finally {
    copy.close();
  }
}

function putInPlace(partial: string, file: string): void {
  try {
    // Unlike a rename, this fails if the name was taken meanwhile.
    linkSync(partial, file);
  } catch (error) {
    const { code = "" } = error as NodeJS.ErrnoException;
    if (code === "EEXIST" || existsSync(file)) throw taken(file);
    if (!NO_HARD_LINKS.test(code)) throw error;
    renameSync(partial, file);
  }
  rmSync(partial, { force: true });
  syncFolder(dirname(file));
}

function syncFolder(folder: string): void {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(folder, "r");
    fsyncSync(descriptor);
  } catch {
    // Not every system can sync a folder. SQLite lets this pass too.
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}
