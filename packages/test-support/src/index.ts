export { tempDirectory, writeFiles } from "./files.js";
export { type RecordedRequest, startHttpServer, type TestServer } from "./http-server.js";
export { findProgram, isAlive } from "./programs.js";
