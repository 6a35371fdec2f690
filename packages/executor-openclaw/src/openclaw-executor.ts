import { readAgentReply } from "@stepgate/agent-reply";
import {
  type AgentStep,
  agentError,
  agentStepSchema,
  describeAgentStep,
  healthOf,
  OpenCalls,
  renderSessionKey,
  secondsAllowed,
  showUrl,
  splitModel,
} from "@stepgate/agent-socket";
import {
  type AgentDetail,
  type AgentSummary,
  BaseExecutor,
  type ExecutionContext,
  type ExecutorHost,
  type ExecutorSetup,
  type HealthFinding,
  type LLMOutput,
  type StepConfig,
  type StepDescription,
  StepgateError,
} from "@stepgate/core";
import { getAgent, listAgents } from "./agents.js";
import { type Connection, Connector } from "./connector.js";
import { type AgentRequest, RemoteRun } from "./remote-run.js";
import { RunRecorder } from "./run-recorder.js";
import type { RunResult } from "./run-result.js";
import { type OpenClawSettings, peerOf, SECTION, settingsSchema } from "./settings.js";
import { stopRun } from "./stop-run.js";

const LOOK_UP_SECONDS = 60;

/** Runs a step on an OpenClaw agent. Each step has its own socket, so that a fault on one fails no other. */
export class OpenClawExecutor extends BaseExecutor<AgentStep> {
  static readonly configSections: Readonly<Record<string, typeof settingsSchema>> = { [SECTION]: settingsSchema };

  readonly name: string = "openclaw";
  readonly configSchema: typeof agentStepSchema = agentStepSchema;
  readonly #settings: OpenClawSettings;
  readonly #connector: Connector;
  readonly #calls = new OpenCalls();

  constructor(settings: OpenClawSettings = {}, setup?: Pick<ExecutorSetup, "configDirectory">) {
    super();
    this.#settings = settings;
    this.#connector = new Connector(settings, setup?.configDirectory ?? process.cwd());
  }

  override describe(step: StepConfig<AgentStep>): StepDescription {
    return describeAgentStep(step.executor_config, () => this.#connector.findSetupProblem());
  }

  override async start({ logger }: ExecutorHost): Promise<void> {
    const { message } = await healthOf(async () => this.#connector.findSetupProblem() ?? "");
    if (message) logger.warn(message);
  }

  execute(step: StepConfig<AgentStep>, context: ExecutionContext): Promise<LLMOutput> {
    const seconds = secondsAllowed(step);
    return this.#calls.run(context.signal, seconds, async (signal) => {
      const { agent, model, thinking_level, trace_max_chars } = step.executor_config;
      context.report({ agent, ...(model && splitModel(model)) });
      const request: AgentRequest = {
        agentId: agent,
        sessionKey: renderSessionKey(step, context),
        message: context.render(step.prompt_template),
        model,
        thinking: thinking_level,
        timeout: Math.ceil(seconds),
      };
      const recorder = new RunRecorder(context, trace_max_chars);
      const run = new RemoteRun(request, context, recorder);
      // The admin scope also allows changes to OpenClaw's config, so only a step that needs it asks for it.
      const connect = (until: AbortSignal): Promise<Connection> => this.#connector.connect(model !== undefined, until);

      const connection = await connect(signal);
      // The engine stops listening once it has aborted, so what is held back has to go out at that moment.
      signal.addEventListener("abort", () => recorder.finish());
      try {
        return toOutput(await run.complete(connection, signal), run);
      } finally {
        // A shutdown is no cancel: the run is left for the next process to rejoin.
        const leave = context.signal.aborted
          ? context.signal.reason?.code === "engine_stopped"
          : signal.reason?.code === "executor_closed";
        if (run.mayBeRunning && !leave) await stopRun(run, connection, connect, context.logger);
        await connection.socket.close();
        recorder.finish();
      }
    });
  }

  override async checkHealth(outer: AbortSignal): Promise<HealthFinding[]> {
    const finding = await healthOf(() =>
      this.#lookUp(outer, async ({ socket, hello }, signal) => {
        const server = `OpenClaw ${hello.server?.version ?? "of unknown version"} (protocol ${hello.protocol})`;
        const agents = (await listAgents(socket, signal)).map(({ name }) => name).join(", ") || "none";
        return `${server} at ${showUrl(peerOf(this.#settings).url)} accepts this device. Its agents: ${agents}.`;
      }),
    );
    return [finding];
  }

  override listAgents(outer: AbortSignal): Promise<AgentSummary[]> {
    return this.#lookUp(outer, ({ socket }, signal) => listAgents(socket, signal));
  }

  override getAgent(name: string, outer: AbortSignal): Promise<AgentDetail | undefined> {
    return this.#lookUp(outer, ({ socket }, signal) => getAgent(socket, name, signal));
  }

  /** Waits, for a few seconds at most, until cancelled runs have been stopped on OpenClaw. */
  override close(): Promise<void> {
    return this.#calls.close();
  }

  #lookUp<Result>(
    outer: AbortSignal,
    ask: (connection: Connection, signal: AbortSignal) => Promise<Result>,
  ): Promise<Result> {
    return this.#calls.run(outer, LOOK_UP_SECONDS, async (signal) => {
      const connection = await this.#connector.connect(false, signal);
      return ask(connection, signal).finally(() => connection.socket.close());
    });
  }
}

function toOutput({ texts, failure, timedOut }: RunResult, { runId, request }: RemoteRun): LLMOutput {
  const details = { run_id: runId, session_key: request.sessionKey };
  if (failure === undefined) return readAgentReply(texts, details);
  const rawResponse = { ...details, text: texts.join("\n\n") };
  if (!timedOut) throw agentError(request.agentId, failure, rawResponse);
  const message = `Timed out on OpenClaw, with a limit of ${request.timeout} s. If it needs longer, raise timeout_seconds.`;
  throw new StepgateError(message, { code: "timeout", kind: "retryable", rawResponse });
}
