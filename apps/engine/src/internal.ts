// For Stepgate's own packages, which are released in step with the engine. Any release may change it.
export type { Backend, BackendOptions, Dispatcher, OpenBackend, SharedFile, SharedFiles } from "./backend/backend.js";
export { type Clock, isoTime } from "./backend/clock.js";
export * from "./backend/columns.js";
export * from "./backend/journal.js";
export { LocalDispatcher } from "./backend/local-dispatcher.js";
export type * from "./backend/rows.js";
export { type SqliteHistory, withSqliteHistory } from "./backend/sqlite/history.js";
export { openSqliteBackend } from "./backend/sqlite/open.js";
export type { InternalOptions } from "./internal-options.js";
