// For packages that supply a backend.
export type { Backend, BackendOptions, Dispatcher, OpenBackend } from "./backend/backend.js";
export type * from "./backend/journal.js";
export { LocalDispatcher } from "./backend/local-dispatcher.js";
export type * from "./backend/rows.js";
export { openSqliteBackend } from "./backend/sqlite/open.js";
