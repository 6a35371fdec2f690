import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { StepgateError } from "@stepgate/core";
import { startProcessGroup } from "@stepgate/process-group";
import { locateInterpreter } from "./interpreter.js";
import { launcher } from "./launcher.js";
import type { Invocation, ScriptProcess } from "./script-process.js";

/** Runs a private copy of the verified bytes, so that a file swapped after the check is never the one that runs. */
export async function startLocally(invocation: Invocation, cwd: string): Promise<ScriptProcess> {
  const { script, args, env, stdin, limits } = invocation;
  const interpreter = Object.hasOwn(env, "PATH") ? invocation.interpreter : locateInterpreter(invocation.interpreter);
  const folder = await mkdtemp(join(tmpdir(), "stepgate-script-"));
  const removeCopy = (): Promise<void> => rm(folder, { recursive: true, force: true }).catch(() => {});
  try {
    const copy = join(folder, script.fileName);
    await writeFile(copy, script.bytes, { mode: 0o500 });
    const inputFile = stdin === undefined ? undefined : `${copy}.in`;
    if (inputFile) await writeFile(inputFile, stdin ?? "", { mode: 0o600 });
    const group = await startProcessGroup(["/bin/sh", "-s", "--", ...interpreter, copy, ...args], {
      cwd,
      env: {},
      removeIfOrphaned: folder,
    });
    group.stdin.end(launcher(env, limits, { inputFile }));
    return { ...group, exited: group.exited.finally(removeCopy) };
  } catch (error) {
    await removeCopy();
    if ((error as NodeJS.ErrnoException).code !== "E2BIG") throw error;
    const message = `The args of the script "${script.name}" are longer than the system allows (on Linux, 128 KB each). Shorten them, for example with the truncate filter.`;
    throw new StepgateError(message, { code: "args_too_long", cause: error });
  }
}
