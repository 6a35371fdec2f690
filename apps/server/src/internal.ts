// For the stepgate command, which is released in step with the server. Any release may change it.

export { startWorker, type Worker } from "./service/start-worker.js";
