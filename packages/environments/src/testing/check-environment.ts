import { untilAborted } from "@stepgate/core/host";
import { lease } from "../catalog/lease.js";
import type { Environment } from "../contract.js";
import { COMMAND_CHECKS, PROCESS_CHECKS } from "./command-checks.js";
import { FILE_CHECKS } from "./file-checks.js";

const CHECK_TIMEOUT_MS = 45_000;

/**
 * Checks an environment against the contract, and rejects with a list of what failed. It writes only under `directory`,
 * which must be empty. Closing the environment and removing the files are left to the caller.
 */
export async function checkEnvironment(environment: Environment, directory: string): Promise<void> {
  const checks = { ...FILE_CHECKS, ...COMMAND_CHECKS, ...(environment.sandbox ? {} : PROCESS_CHECKS) };
  const failures: string[] = [];
  for (const [index, [rule, check]] of Object.entries(checks).entries()) {
    const leased = lease(environment, async () => {});
    const own = `${directory}/${index}`;
    const attempt = async (): Promise<void> => {
      await leased.writeFile(`${own}/first`, Buffer.alloc(0));
      await leased.removeFile(`${own}/first`);
      await check(leased, own);
    };
    const overdue = new AbortController();
    const timer = setTimeout(() => overdue.abort(new Error("it did not finish in time")), CHECK_TIMEOUT_MS);
    await untilAborted(attempt(), overdue.signal).catch((error: Error) => failures.push(`- ${rule}: ${error.message}`));
    await untilAborted(leased.close(), overdue.signal).catch(() => failures.push(`- ${rule}: a command did not stop`));
    clearTimeout(timer);
  }
  if (failures.length > 0) throw new Error(`The environment breaks the contract:\n${failures.join("\n")}`);
}
