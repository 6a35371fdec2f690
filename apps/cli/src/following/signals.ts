import { setTimeout as sleep } from "node:timers/promises";
import { EXIT } from "../exit-codes.js";
import { stderr } from "../output/streams.js";

/** npm and npx pass on the Ctrl-C that the terminal has already sent to everyone. */
const ECHO_MS = 100;
const CANCEL_PATIENCE_MS = 3000;

export interface SignalActions {
  /** For the first Ctrl-C, and with `force` for the second. Must not reject. */
  cancel(force: boolean): Promise<void>;
  shutDown(): void;
}

/** For the rest of the process's life, which includes the closing of the engine. */
export function handleSignals({ cancel, shutDown }: SignalActions): void {
  let first: { readonly at: number; readonly cancelled: Promise<void> } | undefined;
  let forced: Promise<void> | undefined;
  process.on("SIGINT", async (): Promise<void> => {
    first ??= { at: Date.now(), cancelled: cancel(false) };
    if (Date.now() - first.at < ECHO_MS) return;
    forced ??= first.cancelled.then(() => cancel(true));
    await Promise.race([forced, sleep(CANCEL_PATIENCE_MS)]);
    stderr.setFooter([]);
    process.exit(EXIT.failed);
  });
  process.on("SIGTERM", shutDown).on("SIGHUP", shutDown);
}
