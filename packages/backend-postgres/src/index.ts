export { type CopyResult, copyFromSqlite } from "./copy-from-sqlite.js";
export { openBackend } from "./open-backend.js";
