import {
  type AgentStep,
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
  type HealthFinding,
  type LLMOutput,
  type StepConfig,
  type StepDescription,
} from "@stepgate/core";
import { AgentCall } from "./agent-call.js";
import { getAgent, listAgents } from "./rest-client.js";
import { findSetupProblem, type GatewaySettings, peerOf, SECTION, settingsSchema } from "./settings.js";
import { SocketPool } from "./socket-pool.js";
import { activeTraceparent } from "./traceparent.js";

const LOOK_UP_SECONDS = 30;

/** Runs a step on an agent of a VectorStep Gateway. */
export class GatewayExecutor extends BaseExecutor<AgentStep> {
  static readonly configSections: Readonly<Record<string, typeof settingsSchema>> = { [SECTION]: settingsSchema };

  readonly name: string = "gateway";
  readonly configSchema: typeof agentStepSchema = agentStepSchema;
  readonly #settings: GatewaySettings;
  readonly #pool: SocketPool;
  readonly #calls = new OpenCalls();

  constructor(settings: GatewaySettings = {}) {
    super();
    this.#settings = settings;
    this.#pool = new SocketPool(settings);
  }

  override describe(step: StepConfig<AgentStep>): StepDescription {
    return describeAgentStep(step.executor_config, () => findSetupProblem(this.#settings));
  }

  execute(step: StepConfig<AgentStep>, context: ExecutionContext): Promise<LLMOutput> {
    return this.#calls.run(context.signal, secondsAllowed(step), async (signal) => {
      const config = step.executor_config;
      context.report({ agent: config.agent, ...(config.model && splitModel(config.model)) });
      const params = {
        agentId: config.agent,
        sessionKey: renderSessionKey(step, context),
        message: context.render(step.prompt_template),
        model: config.model,
        thinkingLevel: config.thinking_level,
        traceToolResultMax: config.trace_max_chars,
        traceparent: await activeTraceparent(),
      };
      const call = new AgentCall(config, context);
      const last = await this.#pool.lend(signal, (socket) => call.follow(socket, socket.send("agent", params), signal));
      return call.toOutput(last);
    });
  }

  override async checkHealth(outer: AbortSignal): Promise<HealthFinding[]> {
    const socket = await healthOf(async () => {
      await this.#calls.run(outer, LOOK_UP_SECONDS, (signal) => this.#pool.lend(signal, async () => {}));
      return `The gateway at ${showUrl(peerOf(this.#settings).url)} accepts the token.`;
    });
    if (socket.status !== "ok") return [socket];
    // Steps do not need the REST routes; only the list of agents does.
    const rest = await healthOf(async () => {
      const agents = await this.listAgents(outer);
      return `Its agents: ${agents.map(({ name }) => name).join(", ") || "none"}.`;
    }, "warning");
    return [socket, rest];
  }

  override listAgents(outer: AbortSignal): Promise<AgentSummary[]> {
    return this.#calls.run(outer, LOOK_UP_SECONDS, (signal) => listAgents(this.#settings, signal));
  }

  override getAgent(name: string, outer: AbortSignal): Promise<AgentDetail | undefined> {
    return this.#calls.run(outer, LOOK_UP_SECONDS, (signal) => getAgent(this.#settings, name, signal));
  }

  override async close(): Promise<void> {
    await this.#calls.close();
    await this.#pool.close();
  }
}
