import { type BaseExecutor, type Logger, StepgateError } from "@stepgate/core";
import type { Engine } from "@stepgate/engine";
import type { Opening } from "./chat.js";
import { type ConversationHost, opensConversations } from "./host.js";
import { HostedChat } from "./hosted-chat.js";
import type { ConversationStore } from "./store.js";
import { StoredChats } from "./stored-chats.js";

const STOPPING = "The server is shutting down. Try again shortly.";

/** The conversations that clients hold on this server. */
export class Hosting {
  /** Undefined unless the config turns it on. */
  static async start(engine: Engine, name: string | undefined, logger: Logger): Promise<Hosting | undefined> {
    if (!engine.settings.conversations.serve) return undefined;
    const executor = name === undefined ? undefined : await engine.getExecutor(name);
    if (executor && opensConversations(executor)) return new Hosting(engine, executor, logger);
    const cause = executor
      ? `the executor "${name}" has no openConversation. Rename or remove it, so that the built-in one is used.`
      : "no executor is named to hold them. Pass conversationExecutor to createServer or startService.";
    throw new StepgateError(`conversations.serve is on, but ${cause}`, { code: "bad_config" });
  }

  readonly store: ConversationStore;
  readonly #chats: StoredChats;
  readonly #open = new Map<string, HostedChat>();
  #stopped = false;

  private constructor(
    private readonly engine: Engine,
    private readonly executor: BaseExecutor & ConversationHost,
    private readonly logger: Logger,
  ) {
    this.#chats = new StoredChats(engine, executor, logger);
    this.store = this.#chats.store;
  }

  async open(opening: Opening, user: string): Promise<HostedChat> {
    // A client that has just left may be the one that comes back.
    await Promise.all([...this.#open.values()].flatMap((hosted) => (hosted.isClosing ? hosted.closed : [])));
    await this.executor.loadFiles?.();
    const chat = await this.#chats.open(opening, user);
    const { id } = chat.state;
    const hosted = new HostedChat(chat, this.engine.settings.conversations.idle_seconds, (error) =>
      this.logger.error(this.engine.mask(`The conversation ${id} did not close cleanly: ${error.message}`)),
    );
    this.#open.set(hosted.key, hosted);
    this.logger.info(`${user} opened the conversation ${id}.`);
    void hosted.closed.then((reason) => {
      this.#open.delete(hosted.key);
      this.logger.info(`The conversation ${id} of ${user} is closed. ${reason}`);
    });
    if (this.#stopped) throw new StepgateError(await hosted.close(STOPPING), { code: "engine_closed" });
    return hosted;
  }

  find(id: string, key: string): HostedChat {
    const hosted = this.#open.get(key);
    if (hosted?.chat.state.id === id && !hosted.isClosing) return hosted;
    throw new StepgateError("That conversation is not open with this key. Open it again.", { code: "closed" });
  }

  async close(): Promise<void> {
    this.#stopped = true;
    await Promise.all([...this.#open.values()].map((hosted) => hosted.close(STOPPING)));
  }
}
