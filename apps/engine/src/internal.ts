// For Stepgate's own packages, which are released in step with the engine. Any release may change it.

export { loadSettings } from "./create-engine.js";
export { nodesOf, stepsOf } from "./definition/definition.js";
export { compileSearch } from "./intake/match.js";
export type { Clock } from "./journal/clock.js";
export * from "./journal/dialect.js";
export { Journal } from "./journal/journal.js";
export type { LabelRow } from "./journal/rows.js";
export { backUpSqlite } from "./journal/sqlite/backup.js";
export { type SqliteHistory, withSqliteHistory } from "./journal/sqlite/history.js";
export { Stability } from "./journal/stability.js";
export type * from "./worker/backend.js";
export type { InternalOptions } from "./worker/internal-options.js";
export { LocalDispatcher } from "./worker/local-dispatcher.js";
export { openSqliteBackend, sqliteFileOf } from "./worker/open-backend.js";
