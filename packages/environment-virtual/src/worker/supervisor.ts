// The main thread of a shell's process. just-bash never yields in a loop, so it gets a thread of its own, and this one
// stays free to pass messages and to notice that the engine has gone.
import { MessageChannel, Worker } from "node:worker_threads";
import { LIMITS } from "../limits.js";
import type { FileRequest, FromShell, JobResult, ToShell, WorkerSetup } from "../protocol.js";

const { port1, port2 } = new MessageChannel();
const replied = new Int32Array(new SharedArrayBuffer(4));
const worker = new Worker(new URL("./worker.js", import.meta.url), {
  workerData: { port: port2, replied } satisfies WorkerSetup,
  transferList: [port2],
  env: {},
  resourceLimits: { maxOldGenerationSizeMb: LIMITS.workerHeapMb },
});

function send(message: FromShell): void {
  process.send?.(message);
}

port1.on("message", (request: FileRequest) => send({ request }));
worker.on("message", (result: JobResult) => send({ result }));
worker.on("error", ({ message, code }: NodeJS.ErrnoException) => send({ crash: { message, code } }));

process.on("message", (message: ToShell) => {
  if ("job" in message) return worker.postMessage(message.job);
  port1.postMessage(message.reply);
  Atomics.store(replied, 0, 1);
  Atomics.notify(replied, 0);
});
process.on("disconnect", () => process.exit());
// The engine may have gone while this file was loading.
if (!process.connected) process.exit();
