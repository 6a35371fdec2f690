import type { Readable } from "node:stream";
import type { ResourceLimits } from "./step-config.js";
import type { VerifiedScript } from "./verified-script.js";

/** A script with all that it is to be given. */
export interface Invocation {
  readonly script: VerifiedScript;
  readonly interpreter: readonly string[];
  readonly args: readonly string[];
  readonly env: Readonly<Record<string, string>>;
  readonly stdin: string | undefined;
  readonly limits: ResourceLimits;
}

/** A script that has been started, on this machine or another. */
export interface ScriptProcess {
  readonly stdout: Readable;
  readonly stderr: Readable;
  /** Settles once the process group and the script's copy are gone. */
  readonly exited: Promise<number>;
  kill(): void;
}
