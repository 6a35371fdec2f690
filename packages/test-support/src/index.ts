export { tempDirectory, writeFiles } from "./files.js";
export { type RecordedRequest, startHttpServer, type TestServer } from "./http-server.js";
export { findProgram, isAlive } from "./programs.js";
export { findSshd, makeSshKey, type SshdOptions, startSshd, type TestSshd } from "./sshd.js";
