// For Stepgate's own packages, which are released in step with the engine. Any release may change it.

export { loadSettings } from "./create-engine.js";
export { type Clock, isoTime } from "./journal/clock.js";
export * from "./journal/columns.js";
export * from "./journal/journal.js";
export type * from "./journal/rows.js";
export { type SqliteHistory, withSqliteHistory } from "./journal/sqlite/history.js";
export type { Backend, BackendOptions, Dispatcher, OpenBackend, SharedFile, SharedFiles } from "./worker/backend.js";
export type { InternalOptions } from "./worker/internal-options.js";
export { LocalDispatcher } from "./worker/local-dispatcher.js";
export { openSqliteBackend } from "./worker/open-backend.js";
