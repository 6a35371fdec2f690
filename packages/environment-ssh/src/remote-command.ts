import { randomBytes } from "node:crypto";
import { PassThrough, type Readable } from "node:stream";
import { StepgateError } from "@stepgate/core";
import { untilAborted } from "@stepgate/core/host";
import type { CommandRequest, Environment, RunningCommand } from "@stepgate/environments";
import { killSessionCommand } from "@stepgate/process-group";
import type { ClientChannel } from "ssh2";
import type { ConnectionPool } from "./connection-pool.js";
import { exec, followChannel } from "./exec-channel.js";
import { commandScript, NO_DIRECTORY, READ_SCRIPT, terminalScript } from "./remote-scripts.js";

const MAX_GREETING_CHARACTERS = 2000;

export async function startRemotely(
  pool: ConnectionPool,
  files: Environment,
  request: CommandRequest,
): Promise<RunningCommand> {
  const { terminal, signal } = request;
  signal?.throwIfAborted();
  const marker = `stepgate-${randomBytes(12).toString("hex")}`;
  const script = (terminal ? terminalScript : commandScript)(request, `${marker}:`);
  const file = `/tmp/${marker}`;
  if (terminal) await files.writeFile(file, Buffer.from(script), 0o600);
  const opener = terminal
    ? exec(`exec bash --norc ${file}`, { pty: { term: "xterm", cols: 200, rows: 50 } })
    : exec(READ_SCRIPT);
  const { channel, connection } = await pool.open(opener, { signal }).catch(async (error: unknown) => {
    if (terminal) await files.removeFile(file).catch(() => {});
    throw error;
  });

  const [stdout, stderr] = [new PassThrough(), new PassThrough()];
  const closed = followChannel(channel, connection, [stdout, stderr]);
  channel.stderr.pipe(stderr);
  const greeting = readGreeting(channel, `${marker}:`, stdout);
  // A start that was given up while its channel opened is never sent, so the command does not run.
  if (!terminal) signal?.aborted ? channel.end() : channel.write(`${script}\0`);

  const announcing = connection
    .during(() => greeting)
    .then((said) => (Number(said.id) > 1 ? Number(said.id) : refuse(said.id, said.before, stderr, request)));
  const kill = async (group: number): Promise<void> => {
    const killer = await pool.open(exec(READ_SCRIPT), { urgent: true });
    killer.channel.end(`${terminal ? killSessionCommand(group) : `kill -9 -${group}`}\0`);
    killer.channel.resume().stderr.resume();
    await followChannel(killer.channel, killer.connection, []);
  };
  // If the kill cannot be sent, losing the connection makes the watcher do it.
  const killOrDisconnect = (group: number): Promise<void> => kill(group).catch(() => connection.close());
  closed.catch(() => {});
  const group = await (signal ? untilAborted(announcing, signal) : announcing).catch((error: unknown) => {
    announcing.then(killOrDisconnect, () => {});
    for (const stream of [stdout, stderr]) stream.resume();
    throw error;
  });

  let running = true;
  let killing: Promise<void> | undefined;
  const exited = closed.then(async (code) => {
    running = false;
    // A terminal's script is not there afterwards to clear up what the command left.
    await (killing ?? (terminal ? kill(group).catch(() => {}) : undefined));
    return code;
  });
  exited.catch(() => {});
  const stdin = new PassThrough();
  stdin.on("error", () => {}).pipe(channel);
  return {
    stdin,
    stdout,
    stderr,
    exited,
    kill: (): void => {
      if (running && !connection.lost) killing ??= killOrDisconnect(group);
    },
  };
}

/** Drops whatever start-up files print before the marker, and sends on all that follows it. */
function readGreeting(
  channel: ClientChannel,
  marker: string,
  stdout: PassThrough,
): Promise<{ id?: string; before: string }> {
  return new Promise((resolve) => {
    let text = "";
    const missing = (): void => {
      stdout.end();
      resolve({ before: text });
    };
    const read = (chunk: Buffer): void => {
      text = text.slice(-MAX_GREETING_CHARACTERS) + chunk.toString("latin1");
      const found = new RegExp(`${marker}([\\w-]+);`).exec(text);
      if (!found) return;
      channel.off("data", read).off("close", missing);
      stdout.write(Buffer.from(text.slice(found.index + found[0].length), "latin1"));
      channel.pipe(stdout);
      resolve({ id: found[1], before: "" });
    };
    channel.on("data", read).once("close", missing);
  });
}

function refuse(id: string | undefined, printed: string, stderr: Readable, { cwd }: CommandRequest): never {
  if (id === NO_DIRECTORY) {
    throw new StepgateError(`The command cannot start in ${cwd}: there is no such directory.`, { code: "ENOENT" });
  }
  const said = `${printed}${stderr.read() ?? ""}`.trim().slice(0, MAX_GREETING_CHARACTERS);
  const message = `The remote machine did not start the command. It needs bash, and a user who may run commands. ${said}`;
  throw new StepgateError(message.trim(), { code: "ssh_no_shell" });
}
