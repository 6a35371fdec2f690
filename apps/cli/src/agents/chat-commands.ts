import { CommandError } from "../errors.js";
import { paint } from "../output/line.js";
import { stderr } from "../output/streams.js";
import type { Conversation } from "./conversation-host.js";

const HELP = `/cd [directory]       change the working directory on the default environment
/executor [id]        change the default environment, or list the available ones
/executors <ids|all>  choose which environments are available
/clear                forget what was said
/exit                 leave, as Ctrl-D does. Ctrl-C stops the agent's turn`;

/** A line such as `/var/log is full` is a message. */
export function isChatCommand(line: string): boolean {
  return /^\/[a-z]+(\s|$)/.test(line);
}

export async function runChatCommand(
  line: string,
  conversation: Conversation,
  reload: () => Promise<void>,
): Promise<void> {
  const [name = ""] = line.split(/\s/, 1);
  const argument = line.slice(name.length).trim();
  switch (name) {
    case "/cd":
      if (argument) await conversation.changeLocation({ workingDirectory: argument });
      return showLocation(conversation);
    case "/executor":
    case "/executors":
      // Finds an environment that was added since the chat began.
      await reload();
      if (!argument) return showEnvironments(conversation);
      await conversation.changeLocation(
        name === "/executor"
          ? { environment: argument }
          : { environments: argument === "all" ? "all" : argument.split(/[\s,]+/) },
      );
      return showLocation(conversation);
    case "/clear":
      await conversation.clear();
      return stderr.line(paint("dim", "The conversation starts afresh."));
    case "/help":
      return stderr.text(HELP);
    default:
      throw new CommandError(`There is no command ${name}. The commands are:\n${HELP}`);
  }
}

export function showLocation({ location }: Conversation): void {
  stderr.line(paint("dim", `Working on ${location.environment} in ${location.workingDirectory}`));
}

function showEnvironments({ location }: Conversation): void {
  for (const { id, workingDirectory, description } of location.environments) {
    stderr.line(
      id === location.environment ? "* " : "  ",
      paint("bold", id),
      ` ${workingDirectory} `,
      paint("dim", description),
    );
  }
}
