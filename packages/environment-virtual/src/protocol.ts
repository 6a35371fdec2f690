import type { MessagePort } from "node:worker_threads";
import type { MemoryFiles } from "./memory-files.js";

export interface WorkerSetup {
  /** Carries the worker's file requests and their replies. */
  readonly port: MessagePort;
  /** Set to 1 once a reply has been sent. The worker sleeps on it. */
  readonly replied: Int32Array;
}

export interface FileRequest {
  readonly method: keyof MemoryFiles;
  readonly args: unknown[];
}

interface Failure {
  readonly message: string;
  readonly code?: string;
}

export interface FileReply {
  readonly value?: unknown;
  readonly error?: Failure;
}

export interface Job {
  readonly command: string;
  readonly cwd: string;
  readonly env: Readonly<Record<string, string>>;
  readonly stdin: Uint8Array;
}

export interface JobResult {
  readonly stdout: string;
  readonly stderr: string;
  readonly exitCode: number;
}

export type ToShell = { readonly job: Job } | { readonly reply: FileReply };

export type FromShell =
  { readonly request: FileRequest } | { readonly result: JobResult } | { readonly crash: Failure };
