import { randomUUID } from "node:crypto";
import type { Environment } from "@stepgate/environments";
import { shellQuote } from "@stepgate/process-group";
import { launcher } from "./launcher.js";
import type { Invocation, ScriptProcess } from "./script-process.js";

const CLEAN_UP_MS = 5000;

/** Sends the verified bytes to a private folder there, and runs them through the same launcher as on this machine. */
export async function startOnEnvironment(
  { script, interpreter, args, env, stdin, limits }: Invocation,
  environment: Environment,
  cwd: string,
  signal: AbortSignal,
): Promise<ScriptProcess> {
  const folder = `/tmp/stepgate-script-${randomUUID()}`;
  const copy = `${folder}/${script.fileName}`;
  const removeCopy = `rm -rf ${folder}`;
  const running = await environment.start({
    // Bash's own stderr is dropped, or it would add words to the script's when a signal ends it.
    command: `mkdir -m 700 ${folder} || exit 126; exec 3>&2 2>/dev/null; (exec env -i /bin/sh -s 2>&3 3>&-); code=$?; ${removeCopy}; exit $code`,
    cwd,
    signal,
  });
  const inputFile = stdin === undefined ? undefined : `${copy}.in`;
  const prepare = `${writeCommand(copy, script.bytes)} && chmod 500 ${shellQuote(copy)} || exit 126
${inputFile ? `${writeCommand(inputFile, Buffer.from(stdin ?? ""))} || exit 126` : ""}
set -- ${[...interpreter, copy, ...args].map(shellQuote).join(" ")}`;
  running.stdin.end(launcher(env, limits, { prepare, inputFile }));

  let killed = false;
  const cleanUp = async (): Promise<void> => {
    const command = await environment.start({
      command: removeCopy,
      cwd: "/",
      signal: AbortSignal.timeout(CLEAN_UP_MS),
    });
    for (const stream of [command.stdout, command.stderr]) stream.resume();
    await command.exited;
  };
  return {
    stdout: running.stdout,
    stderr: running.stderr,
    exited: running.exited.finally(() => (killed ? cleanUp().catch(() => {}) : undefined)),
    kill: (): void => {
      killed = true;
      running.kill();
    },
  };
}

/** `printf` is built into the shell, so the bytes are in no process's arguments and may be of any length. */
function writeCommand(path: string, bytes: Buffer): string {
  return `printf %s '${bytes.toString("base64")}' | base64 -d > ${shellQuote(path)}`;
}
