import type { Command } from "commander";
import { withAgents } from "../agents/with-agents.js";

export function addMcpCommand(program: Command): void {
  program
    .command("mcp")
    .description("serve the file and command tools to an MCP client, over stdio")
    .option("--agent <name>", "serve only this agent's tools and environments")
    .action(({ agent }: { agent?: string }, command: Command) =>
      withAgents(command, ["SIGINT", "SIGTERM", "SIGHUP"], ({ engine, executor, logger, signal }) =>
        executor.serveMcp({
          agent,
          input: process.stdin,
          output: process.stdout,
          clientDirectory: process.cwd(),
          // A warning may quote a file that was read again.
          logger: { ...logger, warn: (message, fields): void => logger.warn(engine.mask(message), fields) },
          signal,
        }),
      ),
    );
}
