import { parentPort, workerData } from "node:worker_threads";
import { Bash, type BashOptions, type CommandName, getCommandNames } from "just-bash";
import { LIMITS } from "../limits.js";
import type { Job, JobResult } from "../protocol.js";
import { RemoteFiles } from "./remote-files.js";

const fs = new RemoteFiles(workerData);

// sqlite3 runs in a thread of its own, whose memory the worker's limit does not cover.
const commands = getCommandNames().filter((name) => name !== "sqlite3") as CommandName[];

const executionLimits: BashOptions["executionLimits"] = {
  maxCommandCount: LIMITS.commandsInScript,
  maxOutputSize: LIMITS.textBytes,
  maxStringLength: LIMITS.textBytes,
  maxHeredocSize: LIMITS.textBytes,
  maxLiveBytes: 2 * LIMITS.fileSystemBytes,
  maxArchiveBytes: LIMITS.fileSystemBytes,
  maxArchiveEntryBytes: LIMITS.fileSystemBytes,
  maxArchiveCompressedBytes: LIMITS.fileSystemBytes,
  maxArchiveEntries: LIMITS.fileSystemEntries,
};

async function run({ command, cwd, env, stdin }: Job): Promise<JobResult> {
  try {
    const bash = new Bash({ fs, cwd, env, commands, executionLimits });
    const input = Buffer.from(stdin).toString("latin1");
    const { stdout, stderr, exitCode } = await bash.exec(command, {
      rawScript: true,
      stdin: input,
      stdinKind: "bytes",
    });
    return { stdout, stderr, exitCode };
  } catch (error) {
    return { stdout: "", stderr: `bash: ${(error as Error).message}\n`, exitCode: 1 };
  }
}

parentPort?.on("message", async (job: Job) => parentPort?.postMessage(await run(job)));
