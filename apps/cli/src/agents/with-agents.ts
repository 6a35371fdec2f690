import type { Logger } from "@stepgate/core";
import type { AgentExecutor } from "@stepgate/executor-agent";
import type { Command } from "commander";
import { CommandError, codeOf, messageOf } from "../errors.js";
import { EXIT } from "../exit-codes.js";
import { createLogger } from "../output/logger.js";
import { stderr } from "../output/streams.js";
import { withEngine } from "../with-engine.js";

export interface Agents {
  readonly executor: AgentExecutor;
  readonly logger: Logger;
  /** Aborts when the process is told to end. */
  readonly signal: AbortSignal;
  mask(text: string): string;
  /** Reads the agent, environment and hook files again, and shows what is wrong in them. */
  reload(): Promise<void>;
}

const USAGE_CODE = /^(bad_|unknown_|unavailable_|not_configured$|env_unset$)/;

/** Gives the agent executor as the config sets it up. A signal lets the work end, so that no remote command outlives it. */
export function withAgents(
  command: Command,
  signals: readonly NodeJS.Signals[],
  work: (agents: Agents) => Promise<void>,
): Promise<void> {
  return withEngine(command, async (engine) => {
    const { formatProblem } = await import("@stepgate/yaml-file");
    const executor = (await engine.getExecutor("agent")) as AgentExecutor;
    const mask = (text: string): string => engine.mask(text);
    const reload = async (): Promise<void> => {
      for (const problem of await executor.loadFiles()) stderr.line(mask(formatProblem(problem)));
    };
    await reload();

    const ending = new AbortController();
    for (const name of signals) process.once(name, () => ending.abort());
    try {
      await work({
        executor,
        logger: createLogger(() => engine.settings.logging.level),
        signal: ending.signal,
        mask,
        reload,
      });
    } catch (error) {
      const isUsage = error instanceof CommandError || USAGE_CODE.test(codeOf(error));
      throw new CommandError(mask(messageOf(error)), isUsage ? EXIT.usage : EXIT.failed);
    }
  });
}
