import { readAgentReply } from "@stepgate/agent-reply";
import {
  type ExecutionContext,
  type LLMOutput,
  type RenderRequest,
  type StepConfig,
  StepgateError,
  type TraceEvent,
} from "@stepgate/core";
import { checkOutput, DEFAULT_DATA_LIMITS, describeProblems } from "@stepgate/core/host";
import { chooseModels } from "../agents/choices.js";
import { AgentConversation, type ConversationSetup } from "../conversation/agent-conversation.js";
import type { Reply } from "../conversation/conversation.js";
import { cut, refusalOf } from "../wording.js";
import { findLocationProblems } from "./describe-step.js";
import { type AgentStep, SANDBOX } from "./step-config.js";

const TRACE_CHARACTERS = 3000;
const REPLY_FORM = '{"confidence": <a number from 0 to 1>, "summary": "<one sentence>"}';
const REPLY_INSTRUCTIONS = `# Your reply

You are one step of an automated pipeline, and nobody can answer questions. End your last message with one JSON object, with any further keys that the task asks for:
${REPLY_FORM}
The confidence is the chance that your conclusion is right. Later steps act on it, so give a low one for what you could not check.`;

export async function runAgentStep(
  step: StepConfig<AgentStep>,
  context: ExecutionContext,
  setup: ConversationSetup,
): Promise<LLMOutput> {
  const { agent, settings, catalog, signal } = setup;
  const config = step.executor_config;
  const identity = { agent: agent.name, agentVersion: agent.version };
  context.report({ ...identity, ...chooseModels(agent, settings, config.model)[0] });
  const refusal = describeProblems(findLocationProblems(config, agent, catalog), ["executor_config"]);
  if (refusal) throw new StepgateError(refusal, { code: "unavailable_environment" });
  const prompt = renderFilled(step.prompt_template, "prompt_template", context, { mask: true });
  const { working_directory: directory, trace_max_chars: traceCharacters = TRACE_CHARACTERS } = config;

  const conversation = await AgentConversation.open({
    ...setup,
    options: {
      ...setup.options,
      model: config.model,
      thinkingLevel: config.thinking_level,
      environment: config.environment,
      environments: config.environments,
      workingDirectory:
        directory && renderFilled(directory, "working_directory", context, { mask: false, strict: true }),
      // A pipeline's prompt carries outside text.
      allowed: [SANDBOX],
      confined: true,
      logger: context.logger,
    },
  });
  try {
    const reply = await conversation.send(prompt, {
      signal,
      replyInstructions: REPLY_INSTRUCTIONS,
      objectTo,
      onTrace: (event: TraceEvent): void =>
        context.trace(
          event.type === "tool_result" ? { ...event, content: cut(`${event.content}`, traceCharacters) } : event,
        ),
      onUsage: (report): void => context.report({ ...identity, ...report }),
    });
    // A provider that counts no tokens has not yet been named, if it was a fallback.
    context.report({ ...identity, provider: reply.provider, model: reply.model });
    return toOutput(reply);
  } finally {
    await conversation.close();
  }
}

function renderFilled(template: string, key: string, context: ExecutionContext, request: RenderRequest): string {
  const text = context.render(template, request);
  if (text.trim() !== "") return text;
  throw new StepgateError(`${key} came out empty. Check the values that it uses.`, { code: "bad_config" });
}

/** Only the last message counts, so that a draft in an earlier one can never be taken for the verdict. */
function toOutput({ text, cutOff, provider, model, usage }: Reply): LLMOutput {
  if (!cutOff) return readAgentReply(text, { provider, model, usage });
  throw new StepgateError("The agent's reply ran into its token limit. Raise max_output_tokens, or ask for less.", {
    code: "reply_cut_off",
    kind: "retryable",
    rawResponse: { provider, model, usage, text },
  });
}

function objectTo(reply: Reply): string | undefined {
  const fault = refusalOf(() => checkOutput(toOutput(reply), DEFAULT_DATA_LIMITS));
  if (fault === undefined) return undefined;
  return `Your reply could not be read. The pipeline's error: ${fault}\n\nRepeat no action. Give the same conclusion again as one short, valid JSON object, with the keys that the task asks for and at least: ${REPLY_FORM}`;
}
