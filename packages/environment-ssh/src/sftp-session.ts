import { StepgateError } from "@stepgate/core";
import type { SFTPWrapper } from "ssh2";
import type { Connection } from "./connection.js";
import type { ConnectionPool } from "./connection-pool.js";

/** By SFTP's status codes. */
const ERRORS: Readonly<Record<number, readonly [string, string]>> = {
  2: ["ENOENT", "no such file or directory"],
  3: ["EACCES", "permission denied"],
  4: ["EIO", "the server could not do it"],
  5: ["EINVAL", "invalid argument"],
};

/** Makes one SFTP request. */
export type Ask = <Result = void>(
  request: (sftp: SFTPWrapper, done: (error?: Error | null, result?: Result) => void) => void,
) => Promise<Result>;

interface Session {
  readonly channel: SFTPWrapper;
  readonly connection: Connection;
}

/** The one SFTP channel that all file operations share. It is opened on first use, and again after it closes. */
export class SftpSession {
  #opening: Promise<Session> | undefined;

  constructor(private readonly pool: ConnectionPool) {}

  /** The work runs once more if its connection turns out to be dead, so repeating it must do no harm. */
  async use<Result>(path: string, work: (ask: Ask) => Promise<Result>, retry = true): Promise<Result> {
    const opening = this.#open();
    const { channel, connection } = await opening;
    const ask: Ask = (request) =>
      new Promise((resolve, reject) => {
        if (this.#opening !== opening) throw new Error("The SFTP session has ended.");
        request(channel, (error, result) => (error ? reject(withCode(error, path)) : resolve(result as never)));
      });
    try {
      return await connection.during(() => work(ask));
    } catch (error) {
      if (!connection.lost) throw error;
      if (this.#opening === opening) this.#opening = undefined;
      if (!retry) throw connection.lost;
      return this.use(path, work, false);
    }
  }

  #open(): Promise<Session> {
    if (this.#opening) return this.#opening;
    const opening = this.pool
      .open<SFTPWrapper>((client, done) => client.sftp(done), { urgent: true })
      .catch((error: Error) => {
        if (!/subsystem|SFTP session|Packet length/i.test(error.message)) throw error;
        const message = `SFTP did not start (${error.message}). Enable the sftp Subsystem in the server's sshd_config, and keep the user's start-up files from printing.`;
        throw new StepgateError(message, { code: "ssh_no_sftp", cause: error });
      });
    const forget = (): void => {
      if (this.#opening === opening) this.#opening = undefined;
    };
    opening.then(({ channel }) => channel.once("close", forget), forget);
    this.#opening = opening;
    return opening;
  }
}

function withCode(error: Error & { code?: unknown }, path: string): Error {
  const known = typeof error.code === "number" ? ERRORS[error.code] : undefined;
  return known ? new StepgateError(`${known[0]}: ${known[1]}, ${path}`, { code: known[0], cause: error }) : error;
}
