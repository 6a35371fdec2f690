import type { Chats } from "@stepgate/server/internal";
import type { Command } from "commander";
import { asCommandError } from "./command-error.js";
import { withAgents } from "./with-agents.js";

const ENDING: readonly NodeJS.Signals[] = ["SIGTERM", "SIGHUP"];

/** Gives the server's conversations, for which no config is read, or else the project's own. */
export async function withChats(
  command: Command,
  url: string | undefined,
  work: (chats: Chats, signal: AbortSignal) => Promise<void>,
): Promise<void> {
  if (!url) {
    const { StoredChats } = await import("@stepgate/server/internal");
    return withAgents(command, ENDING, ({ engine, executor, logger, signal }) =>
      work(new StoredChats(engine, executor, logger), signal),
    );
  }
  const [{ ServerClient }, { remoteChats }] = await Promise.all([
    import("../remote/server-client.js"),
    import("./remote-chats.js"),
  ]);
  const ending = new AbortController();
  for (const name of ENDING) process.once(name, () => ending.abort());
  await work(remoteChats(new ServerClient(url)), ending.signal).catch((error: unknown) => {
    throw asCommandError(error);
  });
}
