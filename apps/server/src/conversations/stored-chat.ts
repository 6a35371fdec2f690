import { type BaseExecutor, StepgateError, type TraceEvent } from "@stepgate/core";
import { formatProblem } from "@stepgate/yaml-file";
import pLimit, { type LimitFunction } from "p-limit";
import type { Action, Chat, ChatState, Listener, Message } from "./chat.js";
import type { ConversationFile } from "./conversation-file.js";
import type { Conversation, Reply } from "./host.js";
import { type Mask, maskData, PieceMasker } from "./masking.js";
import { lastExchange } from "./messages.js";

/** After these, the pieces so far belong to no text that is still to come. */
const NEW_TEXT = ["text", "llm_call", "llm_retry", "model_fallback"];

/** An executor's conversation that is saved as it goes, and whose output is masked. */
export class StoredChat implements Chat {
  readonly recap: readonly Message[];
  readonly #inTurn: LimitFunction = pLimit(1);
  #closing: Promise<void> | undefined;

  constructor(
    private readonly id: string,
    private readonly conversation: Conversation,
    private readonly file: ConversationFile,
    private readonly executor: BaseExecutor,
    private readonly mask: Mask,
  ) {
    this.recap = maskData(lastExchange(file.found?.conversation.entries ?? []), mask);
  }

  get state(): ChatState {
    const { agent, model, location, usage, contextTokens, warning } = this.conversation;
    const names = {
      agent,
      ...(warning && { warning }),
      model: `${model.provider}/${model.model}`,
      environment: location.environment,
      working_directory: location.workingDirectory,
      environments: location.environments.map(({ id, description, workingDirectory }) => ({
        id,
        description,
        working_directory: workingDirectory,
      })),
    };
    return { id: this.id, ...maskData(names, this.mask), usage, context_tokens: contextTokens ?? null };
  }

  perform(action: Action, listener: Listener): Promise<Reply | undefined> {
    return this.#inTurn(async () => {
      listener.signal.throwIfAborted();
      if (this.#closing) throw new StepgateError("The conversation has been closed.", { code: "closed" });
      this.file.claim.check();
      // Finds the agents, environments and hooks that were added or edited since the last action.
      const problems = (await this.executor.loadFiles?.()) ?? [];
      listener.onEvent({ type: "problems", problems: problems.map((problem) => this.mask(formatProblem(problem))) });
      try {
        if (action.type === "message") return await this.#send(action.text, listener);
        await this.#change(action, listener.signal);
        return undefined;
      } finally {
        this.#save();
      }
    });
  }

  close(): Promise<void> {
    this.#closing ??= this.conversation
      .close()
      .then(() => this.#inTurn(() => this.#save()))
      .finally(() => this.file.claim.release());
    return this.#closing;
  }

  async #change(action: Action, signal: AbortSignal): Promise<void> {
    if (action.type === "model") await this.conversation.changeModel(action.model);
    if (action.type === "compact") await this.conversation.compact({ signal });
    if (action.type === "clear") await this.conversation.clear();
    if (action.type === "move") {
      const { environment, environments, working_directory: workingDirectory } = action;
      await this.conversation.changeLocation({ environment, environments, workingDirectory });
    }
  }

  async #send(message: string, { signal, onEvent, ask }: Listener): Promise<Reply> {
    const unsaved = new AbortController();
    let pieces = new PieceMasker(this.mask);
    const show = (text: string): void => {
      if (text && !signal.aborted) onEvent({ type: "piece", text });
    };
    const reply = await this.conversation.send(message, {
      signal: AbortSignal.any([signal, unsaved.signal]),
      onText: (text) => show(pieces.add(text)),
      onTrace: (event: TraceEvent): void => {
        if (!event.depth && event.type === "text") show(pieces.finish());
        if (!event.depth && NEW_TEXT.includes(event.type)) pieces = new PieceMasker(this.mask);
        if (!signal.aborted) onEvent({ type: "trace", event: maskData(event, this.mask) });
      },
      onChange: (): void => {
        try {
          this.#save();
        } catch (error) {
          // An agent whose calls leave no record must not go on.
          unsaved.abort(error);
        }
      },
      approve: ({ tool, message }, withdrawn) => ask(maskData({ tool, message }, this.mask), withdrawn),
    });
    return { ...reply, text: this.mask(reply.text) };
  }

  #save(): void {
    this.file.save(this.conversation.export());
  }
}
