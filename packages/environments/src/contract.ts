import type { Readable, Writable } from "node:stream";
import type { JsonValue, StepProblem } from "@stepgate/core";
import type { z } from "zod";

/**
 * A file system and a shell. Paths are absolute and POSIX. A failed file operation rejects with an error whose `code`
 * is the usual one, such as `ENOENT` or `EACCES`.
 */
export interface Environment {
  /**
   * Set for a simulated machine. Each workspace then gets a fresh one. It runs no real programs and has no terminal, and
   * a command may start only once its stdin has ended.
   */
  readonly sandbox: boolean;
  /** The whole file, or a part that is shorter than asked for only at the file's end. */
  readFile(path: string, range?: ByteRange): Promise<Buffer>;
  /** Makes missing folders. Without `mode`, a file that exists keeps its own. */
  writeFile(path: string, data: Uint8Array, mode?: number): Promise<void>;
  /** Removes a file, or a symbolic link itself. */
  removeFile(path: string): Promise<void>;
  /** In any order, and without following links. */
  list(path: string): Promise<DirectoryEntry[]>;
  /** Follows links. Undefined if nothing is there. */
  stat(path: string): Promise<FileStat | undefined>;
  /** A link's target as it was written. Undefined for anything that is not a link. */
  readLink(path: string): Promise<string | undefined>;
  /** Rejects if the command could not be started. */
  start(request: CommandRequest): Promise<RunningCommand>;
  /**
   * For a sandbox whose files are to survive a wait or a crash: what has changed since the last call, in parts whose JSON
   * has at most `maxBytes`.
   */
  takeChanges?(maxBytes: number): JsonValue[];
  /** Gets those parts, in order, on a fresh sandbox. */
  applyChanges?(parts: readonly JsonValue[]): void;
  /** Releases connections and memory. The caller has stopped its commands first. */
  close(): Promise<void>;
}

export interface ByteRange {
  readonly start: number;
  readonly length: number;
}

export type FileType = "file" | "directory" | "symlink" | "other";

export interface DirectoryEntry {
  readonly name: string;
  readonly type: FileType;
}

export interface FileStat {
  readonly type: FileType;
  readonly size: number;
  /** The permission bits. */
  readonly mode: number;
}

export interface CommandRequest {
  /** For `bash -c`. */
  readonly command: string;
  readonly cwd: string;
  /** Added to the environment's own few variables. They appear in no process's arguments. */
  readonly env?: Readonly<Record<string, string>>;
  /** Runs it on a terminal, whose output all comes on `stdout`. */
  readonly terminal?: boolean;
  /** Gives up on a start that is still connecting or waiting for its turn. It does not stop a running command. */
  readonly signal?: AbortSignal;
}

/** When the command's shell exits, or this process dies, what it started is killed too. */
export interface RunningCommand {
  readonly stdin: Writable;
  /** Read both: a command whose output is not read stalls. They always end, and emit no errors. */
  readonly stdout: Readable;
  readonly stderr: Readable;
  /** The exit code, or 128 plus the number of the signal. Rejects if the outcome is lost, as with the connection. */
  readonly exited: Promise<number>;
  /** Kills the command and what it started; `exited` tells when. Does nothing once it has ended. */
  kill(): void;
}

/** An environment file, checked. */
export interface EnvironmentDefinition<Settings = unknown> {
  readonly id: string;
  readonly kind: string;
  readonly description: string;
  /** Absolute. */
  readonly workspaceDirectory: string;
  /** The block that has the kind's name, such as `ssh:`. */
  readonly settings: Settings;
  /** The folder of the file, where relative paths in it start. */
  readonly directory: string;
}

/** A package lists its kinds as `stepgate.environments` in package.json, and exports them by name in `environmentKinds`. */
export interface EnvironmentKind<Settings = unknown> {
  /** Checks the block that has the kind's name. */
  readonly settingsSchema?: z.ZodType<Settings>;
  /** Without it, a file must give `workspace_directory`. */
  readonly defaultWorkspaceDirectory?: string;
  /** Further checks, with no connecting. Paths start at the top of the file. */
  check?(definition: EnvironmentDefinition<Settings>): Promise<readonly StepProblem[]>;
  /** Connects to nothing yet. An idle environment must not keep the process alive. */
  create(definition: EnvironmentDefinition<Settings>): Environment;
}
