import { once } from "node:events";
import { MessageChannel, type MessagePort, Worker } from "node:worker_threads";
import { LIMITS } from "./limits.js";
import type { MemoryFiles } from "./memory-files.js";
import type { FileReply, FileRequest, Job, JobResult, WorkerSetup } from "./protocol.js";

/** A worker that runs one command at a time. just-bash never yields in a loop, so only ending its thread can stop it. */
export class ShellThread {
  readonly #worker: Worker;
  readonly #port: MessagePort;

  constructor(files: MemoryFiles) {
    const { port1, port2 } = new MessageChannel();
    const replied = new Int32Array(new SharedArrayBuffer(4));
    this.#worker = new Worker(new URL("../dist/worker.js", import.meta.url), {
      workerData: { port: port2, replied } satisfies WorkerSetup,
      transferList: [port2],
      env: {},
      execArgv: [],
      resourceLimits: { maxOldGenerationSizeMb: LIMITS.workerHeapMb },
    });
    this.#worker.on("error", () => {});
    this.#port = port1.on("message", (request: FileRequest) => {
      port1.postMessage(serve(files, request));
      Atomics.store(replied, 0, 1);
      Atomics.notify(replied, 0);
    });
    port1.unref();
  }

  /** After a rejection, the thread must be ended. */
  async run(job: Job, signal: AbortSignal): Promise<JobResult> {
    this.#worker.ref();
    this.#worker.postMessage(job);
    const [result] = await once(this.#worker, "message", { signal });
    this.#worker.unref();
    return result;
  }

  async end(): Promise<void> {
    this.#port.close();
    this.#worker.ref();
    await this.#worker.terminate();
  }
}

function serve(files: MemoryFiles, { method, args }: FileRequest): FileReply {
  try {
    return { value: Reflect.apply(files[method], files, args) };
  } catch (error) {
    const { message, code } = error as NodeJS.ErrnoException;
    return { error: { message, code } };
  }
}
