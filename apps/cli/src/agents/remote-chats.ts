import { StepgateError } from "@stepgate/core";
import type {
  Action,
  ActionEvent,
  Chat,
  ChatState,
  Chats,
  ConversationSummary,
  Listener,
  Opening,
  OpeningEvent,
  Reply,
} from "@stepgate/server/internal";
import { codeOf } from "../errors.js";
import { paint } from "../output/line.js";
import { stderr } from "../output/streams.js";
import type { ServerClient } from "../remote/server-client.js";

const CLOSE_MS = 10_000;

/** The server keeps the conversation open for as long as this connection lasts. */
type Hold = Extract<OpeningEvent, { type: "opened" }> & { release(): void };

/** The conversations of a server. */
export function remoteChats(server: ServerClient): Chats {
  return {
    list: async () =>
      (await server.json<{ conversations: ConversationSummary[] }>("GET", "/conversations")).conversations,
    delete: (id) => server.json("DELETE", `/conversations/${encodeURIComponent(id)}`),
    open: async (opening) => new RemoteChat(server, opening, await hold(server, opening)),
  };
}

class RemoteChat implements Chat {
  state: ChatState;
  readonly recap: Chat["recap"];
  #hold: Hold;
  /** The changes so far, while nothing has been said. Until then the server has stored nothing to open again. */
  #unstored: Action[] | undefined;

  constructor(
    private readonly server: ServerClient,
    private readonly opening: Opening,
    held: Hold,
  ) {
    this.#hold = held;
    this.state = held.state;
    this.recap = held.recap;
    this.#unstored = opening.resume === undefined ? [] : undefined;
  }

  async perform(action: Action, listener: Listener): Promise<Reply | undefined> {
    const outcome = await this.#act(action, listener).catch(async (error: unknown) => {
      // Refused before it began, so sending it again repeats nothing.
      if (codeOf(error) !== "closed") throw error;
      await this.#reopen(listener);
      return this.#act(action, listener);
    });
    if (outcome.type === "failed") throw new StepgateError(outcome.message, { code: outcome.code });
    if (action.type === "message") this.#unstored = undefined;
    else this.#unstored?.push(action);
    return outcome.reply;
  }

  async close(): Promise<void> {
    // If this fails, disconnecting closes it too.
    await this.#post("close", {}, AbortSignal.timeout(CLOSE_MS)).catch(() => {});
    this.#hold.release();
  }

  async #act(action: Action, listener: Listener): Promise<Extract<ActionEvent, { type: "done" | "failed" }>> {
    const unanswered = new AbortController();
    const signal = AbortSignal.any([listener.signal, unanswered.signal]);
    const body = { key: this.#hold.key, action };
    let question = new AbortController();
    try {
      for await (const event of this.server.events<ActionEvent>("POST", this.#path("actions"), body, signal)) {
        if (event.type === "done" || event.type === "failed") {
          this.state = event.state;
          return event;
        }
        if (event.type === "withdrawn") question.abort();
        else if (event.type !== "question") listener.onEvent(event);
        else {
          question = new AbortController();
          const withdrawn = question.signal;
          // Not awaited, so that a question which is withdrawn meanwhile goes away.
          listener
            .ask(event, withdrawn)
            .then((answer) => withdrawn.aborted || this.#post("answers", { question: event.id, ...answer }, signal))
            .catch((error: unknown) => codeOf(error) === "conflict" || unanswered.abort(error));
        }
      }
    } finally {
      question.abort();
    }
    throw brokeOff(this.server);
  }

  async #reopen(listener: Listener): Promise<void> {
    const { client_directory } = this.opening;
    let changes: readonly Action[] = [];
    this.#hold.release();
    this.#hold = await hold(this.server, { resume: this.state.id, client_directory }).catch((error: unknown) => {
      if (codeOf(error) !== "not_found" || !this.#unstored) throw error;
      changes = this.#unstored;
      return hold(this.server, this.opening);
    });
    this.state = this.#hold.state;
    const notice = "The server had closed the conversation. It is open again, with no commands and an empty sandbox.";
    stderr.line(paint("yellow", notice));
    if (this.state.warning) stderr.line(paint("yellow", this.state.warning));
    for (const change of changes) {
      const outcome = await this.#act(change, listener);
      if (outcome.type === "failed") throw new StepgateError(outcome.message, { code: outcome.code });
    }
  }

  #post(route: string, body: object, signal: AbortSignal): Promise<unknown> {
    return this.server.json("POST", this.#path(route), { key: this.#hold.key, ...body }, signal);
  }

  #path(route: string): string {
    return `/conversations/${encodeURIComponent(this.state.id)}/${route}`;
  }
}

async function hold(server: ServerClient, opening: Opening): Promise<Hold> {
  const connection = new AbortController();
  const events = server.events<OpeningEvent>("POST", "/conversations", opening, connection.signal);
  const { value: opened } = await events.next();
  if (opened?.type !== "opened") throw brokeOff(server);
  // Reads on past the keep-alives. The next action finds out if the conversation has been closed.
  events.next().catch(() => {});
  return { ...opened, release: () => connection.abort() };
}

function brokeOff({ url }: ServerClient): StepgateError {
  const message = `${url}: The reply broke off, which stops the turn. Check that the server is running, and that no proxy cuts event streams.`;
  return new StepgateError(message, { code: "unreachable" });
}
