import type { Command } from "commander";
import { withAgents } from "../agents/with-agents.js";
import { globalOptions } from "../global-options.js";

interface ChatOptions {
  readonly agent?: string;
  readonly model?: string;
  readonly executor?: string;
}

export function addChatCommand(program: Command): void {
  program
    .command("chat")
    .description("talk to an agent that has tools on your environments")
    .option("--agent <name>", "an agent in agents_dir (default: one with all tools and environments)")
    .option("--model <provider/model>", "instead of the agent's model")
    .option("--executor <id>", "the environment to start on (default: the agent's, or local)")
    .action(({ agent, model, executor: environment }: ChatOptions, command: Command) =>
      withAgents(command, ["SIGTERM", "SIGHUP"], async (agents) => {
        const { runChat } = await import("../agents/chat-session.js");
        const { executor, logger } = agents;
        const clientDirectory = process.cwd();
        const conversation = await executor.openConversation({ agent, model, environment, clientDirectory, logger });
        await runChat(conversation, agents, globalOptions(command).json === true).finally(() => conversation.close());
      }),
    );
}
