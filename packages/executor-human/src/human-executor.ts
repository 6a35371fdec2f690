import {
  type BackgroundService,
  BaseExecutor,
  type CheckType,
  type ExecutionContext,
  type ExecutorHost,
  type HealthFinding,
  type LLMOutput,
  type NotificationChannel,
  type StepConfig,
  type StepDescription,
  type StepProblem,
  type Wait,
  type WaitAnswer,
  type WaitDecision,
} from "@stepgate/core";
import { describeVerdict } from "./approval/approval-data.js";
import { type Ask, createAsk, DEFAULT_TIMEOUT_SECONDS } from "./approval/ask.js";
import { countVote } from "./approval/count-vote.js";
import { createHumanCheck } from "./approval/human-check.js";
import { checkRules, type Rules, rulesSchema } from "./approval/rules.js";
import { checkChats } from "./chat/check-health.js";
import { listenForClicks } from "./chat/clicks.js";
import { Messenger } from "./chat/messenger.js";
import { Network } from "./chat/network.js";
import { createChannels } from "./chat/notification-channels.js";
import { Routes } from "./chat/routes.js";
import { type HumanSettings, SECTIONS, type Sections } from "./settings.js";

/** Waits for people to approve or reject. It needs an engine, which keeps the approval while the run is parked. */
export class HumanExecutor extends BaseExecutor<Rules> {
  static readonly configSections: typeof SECTIONS = SECTIONS;

  static fromConfig(sections: Sections): HumanExecutor {
    return new HumanExecutor({
      human_approval: sections.human_approval,
      notifications: { telegram: sections["notifications.telegram"], slack: sections["notifications.slack"] },
      auth: { users: sections["auth.users"] ?? [] },
    });
  }

  readonly name: string = "human";
  readonly configSchema: typeof rulesSchema = rulesSchema;
  override readonly reentrant: boolean = true;
  override readonly checks: { readonly human: CheckType };
  override readonly channels: { readonly telegram: NotificationChannel; readonly slack: NotificationChannel };
  readonly #network = new Network();
  #closing = new AbortController();
  readonly #messenger: Messenger;
  readonly #settings: HumanSettings;
  readonly #ask: Ask;
  #host: ExecutorHost | undefined;

  constructor(settings: HumanSettings = {}) {
    super();
    this.#settings = settings;
    this.#messenger = new Messenger(
      settings,
      new Routes(settings, this.#network),
      () => this.#host,
      () => this.#closing.signal,
    );
    this.#ask = createAsk(settings, this.#messenger);
    this.channels = createChannels(settings, this.#network);
    this.checks = { human: createHumanCheck(this.#ask, (rules) => this.#findProblems(rules)) };
  }

  override describe(step: StepConfig<Rules>): StepDescription {
    return { problems: this.#findProblems(step.executor_config) };
  }

  override async start(host: ExecutorHost): Promise<void> {
    this.#host = host;
  }

  async execute(step: StepConfig<Rules>, context: ExecutionContext): Promise<LLMOutput> {
    const { name, prompt_template: template, executor_config: rules } = step;
    const timeoutSeconds = step.timeout_seconds ?? DEFAULT_TIMEOUT_SECONDS;
    const verdict = await this.#ask({ name, template, rules, timeoutSeconds }, context);
    const { votes, ...fields } = verdict;
    const summary = describeVerdict(verdict);
    const confidence = verdict.decision === "approved" ? 1 : 0;
    return { confidence, summary, next_step_context: summary, fields, raw_response: { votes } };
  }

  override answerWait(wait: Wait, answer: WaitAnswer): WaitDecision {
    return countVote(wait, answer, this.#settings.auth?.users ?? this.#host?.users ?? []);
  }

  override onWaitClosed(wait: Wait): Promise<void> {
    return this.#messenger.showOutcome(wait);
  }

  override services(): readonly BackgroundService[] {
    return this.#host ? listenForClicks(this.#messenger, this.#host) : [];
  }

  override checkHealth(signal: AbortSignal): Promise<readonly HealthFinding[]> {
    return checkChats(this.#settings, this.#messenger.routes, this.#network, signal);
  }

  override close(): Promise<void> {
    this.#closing.abort();
    this.#closing = new AbortController();
    return this.#network.close();
  }

  #findProblems(rules: Rules): StepProblem[] {
    return checkRules(rules, this.#settings.auth?.users);
  }
}
