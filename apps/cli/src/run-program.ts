import { reportError } from "./errors.js";
import { stderr, stdout } from "./output/streams.js";
import { createProgram } from "./program.js";

async function exit(): Promise<never> {
  await Promise.all([stdout.flush(), stderr.flush()]);
  if (stdout.failure) {
    reportError(new Error(`The result could not be written: ${stdout.failure.message}`));
    await stderr.flush();
  }
  // An executor that forgot to close a socket must not keep the command from ending.
  process.exit();
}

// Runs are stored step by step, so nothing is lost by leaving here.
process.on("uncaughtException", (error: unknown): void => {
  reportError(error);
  void exit();
});

await createProgram().parseAsync().catch(reportError);
await exit();
