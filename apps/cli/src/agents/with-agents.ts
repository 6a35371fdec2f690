import type { BaseExecutor, Logger } from "@stepgate/core";
import type { Engine } from "@stepgate/engine";
import type { Command } from "commander";
import { CommandError } from "../errors.js";
import { MANIFEST } from "../manifest.js";
import { createLogger } from "../output/logger.js";
import { stderr } from "../output/streams.js";
import { configFileOf, withEngine } from "../with-engine.js";
import { asCommandError } from "./command-error.js";
import { type ConversationHost, holdsConversations } from "./conversation-host.js";
import { showNewProblems } from "./file-problems.js";
import { userDirectory } from "./user-directory.js";

export interface Agents {
  readonly engine: Engine;
  readonly executor: BaseExecutor & ConversationHost;
  readonly logger: Logger;
  /** Aborts when the process is told to end. */
  readonly signal: AbortSignal;
}

/** Gives the executor that holds conversations. A signal lets the work end, so that no remote command outlives it. */
export function withAgents(
  command: Command,
  signals: readonly NodeJS.Signals[],
  work: (agents: Agents) => Promise<void>,
): Promise<void> {
  return withEngine(command, async (engine) => {
    const { formatProblem } = await import("@stepgate/yaml-file");
    const executor = await engine.getExecutor(MANIFEST.defaults.conversationExecutor);
    if (!holdsConversations(executor))
      throw new CommandError(
        `The executor "${executor.name}" of this project has no openConversation and serveMcp, which this command needs. Rename or remove it, so that the built-in one is used. "stepgate executors" shows its package.`,
      );
    if (configFileOf(command) === undefined)
      stderr.line(
        `There is no config.yaml in ${process.cwd()}, and no folder above it is searched. For a project's hooks, agents and environments, give --config.`,
      );
    // Only here, where the engine runs no pipeline.
    executor.setUserDirectory?.(userDirectory());
    showNewProblems(((await executor.loadFiles?.()) ?? []).map((problem) => engine.mask(formatProblem(problem))));

    const ending = new AbortController();
    for (const name of signals) process.once(name, () => ending.abort());
    try {
      await work({
        engine,
        executor,
        logger: createLogger(() => engine.settings.logging.level),
        signal: ending.signal,
      });
    } catch (error) {
      throw asCommandError(error, engine.mask);
    }
  });
}
