import type { Logger } from "@stepgate/core";
import type { Command } from "commander";
import { CommandError, codeOf, messageOf } from "../errors.js";
import { EXIT } from "../exit-codes.js";
import { MANIFEST } from "../manifest.js";
import { createLogger } from "../output/logger.js";
import { stderr } from "../output/streams.js";
import { withEngine } from "../with-engine.js";
import { type ConversationHost, holdsConversations } from "./conversation-host.js";
import { userDirectory } from "./user-directory.js";

export interface Agents {
  readonly executor: ConversationHost;
  readonly logger: Logger;
  /** Aborts when the process is told to end. */
  readonly signal: AbortSignal;
  mask(text: string): string;
  /** Reads the agent, environment and hook files again, and shows what is wrong in them. */
  reload(): Promise<void>;
}

const USAGE_CODE = /^(bad_|unknown_|unavailable_|not_configured$|env_unset$)/;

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
    const mask = (text: string): string => engine.mask(text);
    const reload = async (): Promise<void> => {
      for (const problem of (await executor.loadFiles?.()) ?? []) stderr.line(mask(formatProblem(problem)));
    };
    // Only here, where the engine runs no pipeline.
    executor.setUserDirectory?.(userDirectory());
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
