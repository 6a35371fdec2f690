import { EventEmitter } from "node:events";
import { finished } from "node:stream/promises";
import type { Environment, RunningCommand } from "../contract.js";
import { OutputLog } from "./output-log.js";

export type CommandStatus = "running" | "exited" | "stopped" | "timed_out" | "failed";

export interface CommandSettings {
  readonly executor: string;
  readonly command: string;
  readonly cwd: string;
  readonly interactive: boolean;
  readonly timeoutSeconds: number;
}

/** A command that goes on between tool calls. */
export class BackgroundCommand {
  status: CommandStatus = "running";
  exitCode: number | undefined;
  error: string | undefined;
  /** Where the last page that was read ended. */
  cursor = 0;
  readonly output: OutputLog = new OutputLog();
  /** Never rejects. */
  readonly ended: Promise<void>;
  readonly #changes = new EventEmitter().setMaxListeners(0);
  readonly #stopping = new AbortController();
  readonly #starting: Promise<RunningCommand>;

  constructor(
    readonly id: string,
    readonly settings: CommandSettings,
    environment: Environment,
  ) {
    const { command, cwd, interactive } = settings;
    this.#starting = environment.start({
      // One stream keeps stdout and stderr in the order in which they were written.
      command: `exec 2>&1; ${command}`,
      cwd,
      terminal: interactive,
      signal: this.#stopping.signal,
    });
    this.ended = this.#follow();
  }

  stop(): Promise<void> {
    this.#stopping.abort("stopped");
    return this.ended;
  }

  /** Does not wait for the command to read it. */
  write(chars: string): void {
    this.#starting.then(
      ({ stdin }) => stdin.write(chars),
      () => {},
    );
  }

  /** Resolves when the command ends, the time is up, the signal aborts or, given a cursor, there is output past it. */
  wait(seconds: number, signal: AbortSignal, cursor = Infinity): Promise<void> {
    return new Promise((resolve) => {
      const done = (): void => {
        clearTimeout(timer);
        this.#changes.off("change", check);
        signal.removeEventListener("abort", done);
        resolve();
      };
      const check = (): void => {
        if (this.status !== "running" || this.output.length > cursor || signal.aborted) done();
      };
      const timer = setTimeout(done, seconds * 1000);
      this.#changes.on("change", check);
      signal.addEventListener("abort", done);
      check();
    });
  }

  async #follow(): Promise<void> {
    const { signal } = this.#stopping;
    const timer = setTimeout(() => this.#stopping.abort("timed_out"), this.settings.timeoutSeconds * 1000);
    let running: RunningCommand | undefined;
    try {
      running = await this.#starting;
      signal.addEventListener("abort", () => running?.kill());
      if (signal.aborted) running.kill();
      if (!this.settings.interactive) running.stdin.end();
      const streams = [running.stdout, running.stderr].map((stream) =>
        stream.on("data", (chunk: Buffer) => {
          this.output.append(chunk);
          this.#changes.emit("change");
        }),
      );
      await Promise.all(
        streams.map((stream) => finished(stream, { writable: false })).concat(running.exited.then(() => {})),
      );
      this.exitCode = await running.exited;
      this.status = signal.aborted && this.exitCode !== 0 ? signal.reason : "exited";
    } catch (error) {
      this.status = signal.aborted && !running ? signal.reason : "failed";
      if (this.status === "failed") this.error = (error as Error).message;
    }
    clearTimeout(timer);
    this.#changes.emit("change");
  }
}
