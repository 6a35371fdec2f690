import { constants } from "node:os";
import type { PassThrough, Readable } from "node:stream";
import { StepgateError } from "@stepgate/core";
import type { ClientChannel, ExecOptions } from "ssh2";
import type { Connection } from "./connection.js";
import type { Opener } from "./connection-pool.js";

/** How long output may be silent after the exit, before a child that left the group is taken to hold the channel. */
const DRAIN_MS = 2000;

/** Notes the exit at once, since it can arrive in the same packet as the channel itself. */
const exitCodes = new WeakMap<ClientChannel, Promise<number | undefined>>();

export function exec(command: string, options: ExecOptions = {}): Opener<ClientChannel> {
  return (client, done) =>
    client.exec(command, options, (error, channel) => {
      if (!error) exitCodes.set(channel, exitCodeOf(channel));
      done(error, channel);
    });
}

function exitCodeOf(channel: ClientChannel): Promise<number | undefined> {
  return new Promise((resolve) => {
    channel.once("close", () => resolve(undefined));
    channel.once("exit", (code: number | null, signal?: NodeJS.Signals) =>
      resolve(code ?? 128 + (constants.signals[signal ?? "SIGKILL"] ?? 0)),
    );
  });
}

/** Gives the exit code. The outputs end with the channel, or with the connection. */
export function followChannel(channel: ClientChannel, connection: Connection, outputs: PassThrough[]): Promise<number> {
  const ended = new Promise((resolve) => channel.once("close", resolve));
  connection
    .during(() => ended)
    .catch(() => {
      channel.unpipe().stderr.unpipe();
      for (const output of outputs) output.end();
    });
  return connection.during(async () => {
    const code = await exitCodes.get(channel);
    if (code === undefined)
      throw new StepgateError("The server did not say how the command ended.", { code: "ssh_no_exit" });
    closeWhenSilent(channel, ended);
    return code;
  });
}

function closeWhenSilent(channel: ClientChannel, ended: Promise<unknown>): void {
  const isHeldBack = (stream: Readable): boolean => stream.readableLength > 0;
  let heard = false;
  const timer = setTimeout(() => {
    heard = false;
    // The immediate lets a busy event loop read what is waiting first.
    setImmediate(() =>
      heard || isHeldBack(channel) || isHeldBack(channel.stderr) ? timer.refresh() : channel.close(),
    );
  }, DRAIN_MS).unref();
  const hear = (): void => {
    heard = true;
    timer.refresh();
  };
  for (const stream of [channel, channel.stderr]) stream.prependListener("data", hear);
  void ended.then(() => clearTimeout(timer));
}
