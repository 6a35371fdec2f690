import { isStepgateError, StepgateError, type TraceEvent } from "@stepgate/core";
import type { ToolOutput } from "@stepgate/environments";
import type { ModelAnswer, Usage } from "../models/call-model.js";
import { type ModelName, readModel } from "../models/model-name.js";
import { askModel, type ModelSetup } from "./ask-model.js";
import type { SendOptions } from "./conversation.js";
import { type Entry, History } from "./history.js";
import type { Journal } from "./journal.js";
import { readTask, SUBAGENT_INSTRUCTIONS } from "./spawn-tool.js";
import { at, ToolCalls } from "./tool-calls.js";
import type { Toolbox } from "./toolbox.js";
import { addUsage, NO_USAGE } from "./usage.js";

const SAY_WHY =
  "# Approvals\n\nA person may have to approve a tool call. Before a call that changes something, say in one sentence why it is needed. They will read that.";

export interface TurnSetup extends ModelSetup, Pick<SendOptions, "onText" | "onChange" | "replyInstructions"> {
  readonly toolbox: Toolbox;
  readonly journal: Journal;
  /** The system prompt that the agent and its subagents share. */
  readonly system: string;
}

/** `usage` is the whole turn's so far. */
export type FinalAnswer = ModelAnswer & ModelName & { readonly usage: Usage };

/** A subagent's failure is stored too, because its parent goes on from it. */
type ModelResult = { readonly entries: readonly Entry[]; readonly usage: Usage; readonly failure?: string };

class SubagentFailure extends Error {}

/** The loop of model calls and tool calls that answers a message. Its subagents share its steps and its models. */
export class Turn {
  readonly #tools: ToolCalls;
  /** Each history that was open when the work was resumed is told what was lost. */
  readonly #untold = new Set<History>();
  #usage: Usage = NO_USAGE;
  #calls = 0;
  #steps = 0;
  #extraSteps = 0;

  constructor(private readonly setup: TurnSetup) {
    this.#tools = new ToolCalls({
      ...setup,
      requireStep: () => this.#requireStep(),
      spawn: (input, depth) => this.#spawn(input, depth),
    });
  }

  /** Makes sure of one more model call, whatever `max_steps` says. */
  allowAnotherStep(): void {
    if (this.#stepsLeft <= 0) this.#extraSteps += 1 - this.#stepsLeft;
  }

  /** Gives the first answer that calls no tool. */
  async run(history: History, depth = 0): Promise<FinalAnswer> {
    const add = (entry: Entry): void => {
      history.add(entry);
      if (depth === 0) this.setup.onChange?.();
    };
    for (;;) {
      const key = `model ${++this.#calls}`;
      const { entries, usage, failure } = await this.#ask(key, history, depth);
      this.#usage = addUsage(this.#usage, usage);
      const last = entries.at(-1);
      if (last?.kind !== "summary") this.#steps++;
      if (failure !== undefined) throw new SubagentFailure(failure);
      entries.forEach(add);
      if (last?.kind !== "answer") continue;
      const { answer, model } = last;
      if (answer.calls.length === 0) return { ...answer, ...readModel(model), usage: this.#usage };
      // In order, because a call often needs what the one before it did.
      for (const [index, call] of answer.calls.entries())
        add({
          kind: "result",
          output: await this.#tools.make({ ...call, key: `${key} tool ${index + 1}`, depth, answer }),
        });
    }
  }

  async #ask(key: string, history: History, depth: number): Promise<ModelResult> {
    let isLive = false;
    const result = await this.setup.journal.once<ModelResult>({
      key,
      run: () => {
        isLive = true;
        return this.#askLive(history, depth);
      },
      closing: ({ entries }) => entries.flatMap(eventsOf).map((event) => at(depth, event)),
    });
    if (!isLive) this.#untold.add(history);
    else if (result.entries.at(-1)?.kind === "answer") this.#untold.delete(history);
    return result;
  }

  async #askLive(history: History, depth: number): Promise<ModelResult> {
    const { agent, toolbox, journal, system, replyInstructions, signal, onText } = this.setup;
    const trace = (event: TraceEvent): void => journal.trace(at(depth, event));
    await this.#requireStep();
    const tools = await toolbox.tools(depth, signal);
    trace({ type: "llm_call", iteration: this.#steps + 1 });
    await journal.flush();
    const parts = [system, agent.tool_approval && SAY_WHY, depth > 0 ? SUBAGENT_INSTRUCTIONS : replyInstructions];
    let usage = NO_USAGE;
    const onUsage: ModelSetup["onUsage"] = (report) => {
      usage = addUsage(usage, report.usage);
      this.setup.onUsage(report);
    };
    try {
      const entries = await askModel(
        { ...this.setup, onUsage },
        {
          system: parts.filter(Boolean).join("\n\n"),
          tools,
          history,
          note: this.#untold.has(history) ? toolbox.describeLosses() : undefined,
          onText: depth === 0 ? onText : undefined,
          trace,
        },
      );
      const last = entries.at(-1);
      if (last?.kind !== "answer" || last.answer.ending !== "refused") return { entries, usage };
      eventsOf(last).forEach(trace);
      const message = `${last.model} refused to answer. Reword the prompt, or use another model.`;
      throw new StepgateError(message, { code: "model_refused", rawResponse: { text: last.answer.text } });
    } catch (error) {
      signal.throwIfAborted();
      if (depth === 0 || !isStepgateError(error)) throw error;
      return { entries: [], usage, failure: error.message };
    }
  }

  async #spawn(input: unknown, depth: number): Promise<ToolOutput> {
    const task = readTask(input);
    if (typeof task !== "string") return task;
    try {
      const { text, ending } = await this.run(new History().add({ kind: "task", text: task }), depth);
      return { text: ending === "cut_off" ? `${text}\n[Cut off at the subagent's token limit.]` : text };
    } catch (error) {
      if (error instanceof SubagentFailure) return { text: error.message, isError: true };
      throw error;
    }
  }

  get #stepsLeft(): number {
    return this.setup.agent.max_steps + this.#extraSteps - this.#steps;
  }

  async #requireStep(): Promise<void> {
    const { agent, journal, signal } = this.setup;
    signal.throwIfAborted();
    await journal.checkBudget();
    if (this.#stepsLeft > 0) return;
    const message = `The agent "${agent.name}" had not finished after ${this.#steps} model calls. Narrow the task, or raise max_steps in its file.`;
    throw new StepgateError(message, { code: "max_steps" });
  }
}

function eventsOf(entry: Entry): TraceEvent[] {
  if (entry.kind === "summary")
    return [{ type: "context_shortened", content: `Earlier turns were summarised: ${entry.text}` }];
  if (entry.kind === "shortened") {
    const which = entry.keep > 0 ? "Older tool results" : "Tool results";
    return [{ type: "context_shortened", content: `${which} were cut to ${entry.characters} characters.` }];
  }
  if (entry.kind !== "answer") return [];
  const { thinking, text } = entry.answer;
  return [
    ...(thinking ? [{ type: "thinking", content: thinking }] : []),
    ...(text.trim() ? [{ type: "text", content: text }] : []),
  ];
}
