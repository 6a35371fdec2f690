import type { Engine, ExecutorInfo } from "@stepgate/engine";
import type { Command } from "commander";
import { messageOf } from "../errors.js";
import { globalOptions } from "../global-options.js";
import { type Line, paint } from "../output/line.js";
import { stdout } from "../output/streams.js";
import { table } from "../output/table.js";
import { withEngine } from "../with-engine.js";

interface LoadedExecutor extends ExecutorInfo {
  /** Why it cannot be loaded. */
  readonly error: string | null;
}

export function addExecutorsCommand(program: Command): void {
  program
    .command("executors")
    .description("list the installed executors")
    .action((_options: object, command: Command) =>
      withEngine(command, async (engine) => {
        const executors = await Promise.all(engine.listExecutors().map((info) => load(engine, info)));
        if (globalOptions(command).json) return stdout.json(executors);
        stdout.lines(table(["EXECUTOR", "PACKAGE", "VERSION", "STATE"], executors.map(toRow)));
        for (const { name, error } of executors) if (error) stdout.text(`\n${name}: ${error}`);
      }),
    );
}

async function load(engine: Engine, info: ExecutorInfo): Promise<LoadedExecutor> {
  const error = await engine.getExecutor(info.name).then(
    () => null,
    (cause: unknown) => engine.mask(messageOf(cause)),
  );
  return { ...info, error };
}

function toRow({ name, package: packageName, version, configured, used, error }: LoadedExecutor): Line {
  const state = [configured && "configured", used && "in use"].filter(Boolean).join(", ") || "installed";
  return [paint("bold", name), packageName ?? "", version ?? "", error ? paint("red", "fails to load") : state];
}
