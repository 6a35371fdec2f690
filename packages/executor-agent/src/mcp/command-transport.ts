import { ReadBuffer, serializeMessage } from "@modelcontextprotocol/sdk/shared/stdio.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import type { JSONRPCMessage } from "@modelcontextprotocol/sdk/types.js";
import { untilAborted } from "@stepgate/core/host";
import type { RunningCommand } from "@stepgate/environments";
import { messageOf } from "../wording.js";
import { unquoteLongIntegers } from "./long-integers.js";

const GRACE_MS = 1000;
const STDERR_CHARACTERS = 500;

/** MCP over the standard streams of a command on any environment. The SDK's own can start only local ones. */
export class CommandTransport implements Transport {
  onclose?: () => void;
  onerror?: (error: Error) => void;
  onmessage?: (message: JSONRPCMessage) => void;
  readonly #buffer = new ReadBuffer();
  #stderr = "";
  #ending = "";

  constructor(private readonly command: RunningCommand) {}

  /** How the command ended, if it has, and the last that it wrote to stderr. */
  get lastWords(): string {
    const stderr = this.#stderr.replace(/\s+/g, " ").trim();
    return `${this.#ending}${stderr && ` Its last output: ${stderr}`}`;
  }

  async start(): Promise<void> {
    const { stdin, stdout, stderr, exited } = this.command;
    stdin.on("error", () => {});
    stdout.on("data", (chunk: Buffer) => this.#receive(chunk));
    stderr.on("data", (chunk: Buffer) => {
      this.#stderr = (this.#stderr + chunk).slice(-STDERR_CHARACTERS);
    });
    const ending = exited.then((code) => `It exited with code ${code}.`, messageOf);
    const drained = [stdout, stderr].map(
      (stream) => new Promise((done) => stream.once("end", done).once("close", done)),
    );
    void Promise.all([ending, ...drained]).then(([how]) => {
      this.#ending ||= ` ${how}`;
      this.onclose?.();
    });
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.command.stdin.write(unquoteLongIntegers(serializeMessage(message)));
  }

  /** The end of its input asks a server to leave. One that stays is killed. */
  async close(): Promise<void> {
    this.command.stdin.end();
    await untilAborted(this.command.exited, AbortSignal.timeout(GRACE_MS)).catch(() => this.command.kill());
  }

  #receive(chunk: Buffer): void {
    try {
      this.#buffer.append(chunk);
    } catch {
      this.#ending = " It was stopped for a message of more than 10 MB.";
      this.command.kill();
    }
    for (;;) {
      try {
        const message = this.#buffer.readMessage();
        if (!message) return;
        this.onmessage?.(message);
      } catch (error) {
        // Many servers print a banner. Such a line is passed over.
        this.onerror?.(error as Error);
      }
    }
  }
}
