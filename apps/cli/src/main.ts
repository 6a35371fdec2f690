import { holdHangups } from "./service/hangups.js";

// Before the rest is loaded, which takes long enough for a supervisor's reload to come first.
holdHangups(process.argv.slice(2));
await import("./run-program.js");
