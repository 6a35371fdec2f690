import { constants, type Dirent, type Stats } from "node:fs";
import { chmod, mkdir, open, readdir, readFile, readlink, stat, unlink, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { StepgateError, type StepProblem } from "@stepgate/core";
import { startProcessGroup } from "@stepgate/process-group";
import type {
  ByteRange,
  CommandRequest,
  DirectoryEntry,
  Environment,
  EnvironmentDefinition,
  EnvironmentKind,
  FileStat,
  FileType,
  RunningCommand,
} from "../contract.js";
import { type LocalSettings, localSettingsSchema } from "./local-settings.js";
import { startOnTerminal } from "./terminal.js";

/** All that a command inherits, besides `pass_env`. The service's other variables may hold its secrets. */
const INHERITED = /^(PATH|HOME|USER|LOGNAME|SHELL|LANG|LC_[A-Z]+|TZ|TMPDIR)$/;

class LocalEnvironment implements Environment {
  readonly sandbox: boolean = false;

  constructor(private readonly passed: readonly string[]) {}

  async readFile(path: string, range?: ByteRange): Promise<Buffer> {
    if (!range) return readFile(path);
    const file = await open(path, constants.O_RDONLY | constants.O_NONBLOCK);
    try {
      const buffer = Buffer.allocUnsafe(range.length);
      let filled = 0;
      while (filled < range.length) {
        const { bytesRead } = await file.read(buffer, filled, range.length - filled, range.start + filled);
        if (bytesRead === 0) break;
        filled += bytesRead;
      }
      return buffer.subarray(0, filled);
    } finally {
      await file.close();
    }
  }

  async writeFile(path: string, data: Uint8Array, mode?: number): Promise<void> {
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, data, { mode });
    if (mode !== undefined) await chmod(path, mode);
  }

  removeFile(path: string): Promise<void> {
    return unlink(path);
  }

  async list(path: string): Promise<DirectoryEntry[]> {
    return (await readdir(path, { withFileTypes: true })).map((entry) => ({ name: entry.name, type: typeOf(entry) }));
  }

  async stat(path: string): Promise<FileStat | undefined> {
    const found = await stat(path).catch(ignoring("ENOENT", "ENOTDIR"));
    return found && { type: typeOf(found), size: found.size, mode: found.mode & 0o7777 };
  }

  readLink(path: string): Promise<string | undefined> {
    return readlink(path).catch(ignoring("ENOENT", "ENOTDIR", "EINVAL"));
  }

  async start({ command, cwd, env, terminal, signal }: CommandRequest): Promise<RunningCommand> {
    if ((await this.stat(cwd))?.type !== "directory") {
      throw new StepgateError(`The command cannot start in ${cwd}: there is no such directory.`, { code: "ENOENT" });
    }
    signal?.throwIfAborted();
    const inherited = Object.entries(process.env).filter(
      ([name]) => INHERITED.test(name) || this.passed.includes(name),
    );
    const options = { cwd, env: { ...Object.fromEntries(inherited), ...env } };
    // Without --norc, bash takes a socket on its stdin for a remote login, and reads ~/.bashrc.
    const argv = ["bash", "--norc", "-c", command];
    return (terminal ? startOnTerminal : startProcessGroup)(argv, options);
  }

  async close(): Promise<void> {
    // It holds nothing between calls.
  }
}

export const localKind: EnvironmentKind<LocalSettings | undefined> = {
  settingsSchema: localSettingsSchema,
  async check({ workspaceDirectory }: EnvironmentDefinition): Promise<StepProblem[]> {
    if ((await stat(workspaceDirectory).catch(() => undefined))?.isDirectory()) return [];
    const message = `There is no directory ${workspaceDirectory} on this machine. Create it, or correct the path.`;
    return [{ severity: "error", path: ["workspace_directory"], message }];
  },
  create: ({ settings }: EnvironmentDefinition<LocalSettings | undefined>): Environment =>
    new LocalEnvironment(settings?.pass_env ?? []),
};

function typeOf(entry: Dirent | Stats): FileType {
  if (entry.isSymbolicLink()) return "symlink";
  if (entry.isDirectory()) return "directory";
  return entry.isFile() ? "file" : "other";
}

function ignoring(...codes: string[]): (error: NodeJS.ErrnoException) => undefined {
  return (error) => {
    if (!codes.includes(error.code ?? "")) throw error;
    return undefined;
  };
}
