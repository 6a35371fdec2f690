export { killSessionCommand } from "./kill-session.js";
export { type ProcessGroup, type ProcessGroupOptions, startProcessGroup } from "./process-group.js";
export { shellQuote } from "./shell-quote.js";
