import { type Logger, StepgateError, type TraceEvent } from "@stepgate/core";
import type { ToolOutput, ToolResult, Workspace } from "@stepgate/environments";
import { z } from "zod";
import { type Agent, SPAWN_TOOL } from "../agents/agent-file.js";
import { callModel, type ModelAnswer, type ToolCall, type Usage } from "../models/call-model.js";
import type { ModelChain } from "../models/model-chain.js";
import { showModel, type ThinkingLevel } from "../models/model-name.js";
import { noSuch } from "../wording.js";
import { type AgentTool, wasRewritten } from "./agent-tool.js";
import type { TurnListeners } from "./conversation.js";
import { History } from "./history.js";

export interface TurnSetup extends TurnListeners {
  readonly agent: Agent;
  readonly models: ModelChain;
  readonly thinkingLevel: ThinkingLevel | undefined;
  readonly workspace: Workspace;
  readonly tools: readonly AgentTool[];
  /** The system prompt that the agent and its subagents share. */
  readonly system: string;
  /** The end of the system prompt, for the agent alone. */
  readonly replyInstructions: string | undefined;
  readonly signal: AbortSignal;
  readonly logger: Logger;
}

const SUBAGENT_INSTRUCTIONS =
  "# Your part\n\nYou are a subagent. Do the one task that you are given. Your last message is all that the agent who started you will see, so put your findings in it.";
const CUT_OFF = "Your answer reached its token limit, so none of its calls was run. Make fewer or smaller calls.";

const spawnSchema = z.strictObject({
  task: z.string().trim().min(1).describe("All that the subagent needs to know. It sees none of this conversation."),
});

/** The loop of model calls and tool calls that answers a message. Its subagents share its steps and its models. */
export class Turn {
  #steps = 0;
  #extraSteps = 0;
  #usage: Usage = { input_tokens: 0, output_tokens: 0 };

  constructor(private readonly setup: TurnSetup) {}

  get usage(): Usage {
    return this.#usage;
  }

  /** Makes sure of one more model call, whatever `max_steps` says. */
  allowAnotherStep(): void {
    if (this.#stepsLeft === 0) this.#extraSteps++;
  }

  /** Gives the first answer that calls no tool. */
  async run(history: History, depth = 0): Promise<ModelAnswer> {
    const { agent, models, onTrace } = this.setup;
    const trace = (event: TraceEvent): void => onTrace?.(depth > 0 ? { ...event, depth } : event);
    const maySpawn = agent.tools.includes(SPAWN_TOOL) && depth < agent.max_depth;
    const tools = maySpawn ? [...this.setup.tools, this.#spawnTool(depth + 1)] : this.setup.tools;
    for (;;) {
      this.#requireStep();
      trace({ type: "llm_call", iteration: ++this.#steps });
      const answer = await this.#ask(history, tools, depth, trace);
      if (answer.thinking) trace({ type: "thinking", content: answer.thinking });
      if (answer.text.trim()) trace({ type: "text", content: answer.text });
      if (answer.ending === "refused") {
        const message = `${showModel(models.current)} refused to answer. Reword the prompt, or use another model.`;
        throw new StepgateError(message, { code: "model_refused", rawResponse: { text: answer.text } });
      }
      const outputs = history.addAnswer(showModel(models.current), answer);
      if (answer.calls.length === 0) return answer;
      // In order, because a call often needs what the one before it did.
      for (const call of answer.calls) {
        // No tool acts when the model could never hear what came of it.
        this.#requireStep();
        outputs.push(await this.#callTool(call, tools, answer.ending === "cut_off", trace));
      }
    }
  }

  get #stepsLeft(): number {
    return this.setup.agent.max_steps + this.#extraSteps - this.#steps;
  }

  #requireStep(): void {
    const { agent, signal } = this.setup;
    signal.throwIfAborted();
    if (this.#stepsLeft > 0) return;
    const message = `The agent "${agent.name}" had not finished after ${this.#steps} model calls. Narrow the task, or raise max_steps in its file.`;
    throw new StepgateError(message, { code: "max_steps" });
  }

  #ask(
    history: History,
    tools: readonly AgentTool[],
    depth: number,
    trace: (event: TraceEvent) => void,
  ): Promise<ModelAnswer> {
    const { agent, models, thinkingLevel, system, replyInstructions, signal, logger, onUsage } = this.setup;
    return models.call(
      (provider, name) =>
        callModel(provider, name.model, {
          system: [system, depth > 0 ? SUBAGENT_INSTRUCTIONS : replyInstructions].filter(Boolean).join("\n\n"),
          history: history.said,
          tools,
          thinkingLevel,
          maxOutputTokens: agent.max_output_tokens,
          signal,
          logger,
          onUsage: (usage: Usage): void => {
            this.#usage = {
              input_tokens: this.#usage.input_tokens + usage.input_tokens,
              output_tokens: this.#usage.output_tokens + usage.output_tokens,
            };
            onUsage?.({ ...name, usage });
          },
        }),
      trace,
    );
  }

  async #callTool(
    { name, input }: ToolCall,
    tools: readonly AgentTool[],
    isCutOff: boolean,
    trace: (event: TraceEvent) => void,
  ): Promise<ToolOutput> {
    trace({ type: "tool_call", name, input });
    const tool = tools.find((candidate) => candidate.name === name);
    if (!tool || isCutOff) {
      const names = tools.map((other) => other.name);
      const text = isCutOff ? CUT_OFF : noSuch("tool", name, names, "Go on without it.");
      trace({ type: "tool_result", name, content: text, is_error: true });
      return { text, isError: true };
    }
    const result = await tool.call(input, this.setup.signal);
    if (result.blocked) {
      trace({ type: "tool_denied", name, server: tool.server ?? null, rule_index: null, reason: result.text });
    }
    const rewrite = wasRewritten(tool, input, result.input) ? { rewritten_input: result.input } : {};
    trace({ type: "tool_result", name, content: result.text, is_error: result.isError, ...rewrite });
    return result;
  }

  #spawnTool(depth: number): AgentTool {
    const run = async (input: unknown): Promise<ToolOutput> => {
      const checked = spawnSchema.safeParse(input);
      if (!checked.success)
        throw new Error(`The input of ${SPAWN_TOOL} is not valid.\n${z.prettifyError(checked.error)}`);
      const history = new History();
      history.addUser(checked.data.task);
      const { text, ending } = await this.run(history, depth);
      return { text: ending === "cut_off" ? `${text}\n[Cut off at the subagent's token limit.]` : text };
    };
    const { $schema: _, ...jsonSchema } = z.toJSONSchema(spawnSchema);
    return {
      name: SPAWN_TOOL,
      description:
        "Hands a self-contained task to a subagent, and waits for its report. It has your tools and your files. Use it to keep long searches out of this conversation.",
      jsonSchema,
      call: (input: unknown, signal: AbortSignal): Promise<ToolResult> =>
        this.setup.workspace.callExternal(SPAWN_TOOL, input, run, { signal }),
    };
  }
}
