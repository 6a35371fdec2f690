import {
  type ApprovalRequest,
  type ApprovalVerdict,
  type BackgroundService,
  BaseExecutor,
  type CheckType,
  type ExecutionContext,
  type ExecutorHost,
  type ExecutorSetup,
  type HealthFinding,
  type LLMOutput,
  type NotificationChannel,
  type Problem,
  type StepConfig,
  type StepDescription,
  type StepProblem,
  type Wait,
  type WaitAnswer,
  type WaitDecision,
} from "@stepgate/core";
import { describeVerdict } from "./approval/approval-data.js";
import { type Ask, createAsk, DEFAULT_TIMEOUT_SECONDS, renderQuestion } from "./approval/ask.js";
import { countVote } from "./approval/count-vote.js";
import { createHumanCheck } from "./approval/human-check.js";
import { toQuestion } from "./approval/request.js";
import { checkRules, type Rules, rulesSchema } from "./approval/rules.js";
import { approvalChannels } from "./chat/approval-channels.js";
import { type Network, networkOf } from "./chat/network.js";
import { createChannels } from "./chat/notification-channels.js";
import { ChannelTypes } from "./routing/channel-types.js";
import { checkChats } from "./routing/check-health.js";
import { listenForClicks } from "./routing/clicks.js";
import { Messenger } from "./routing/messenger.js";
import { Routes } from "./routing/routes.js";
import { type HumanSettings, SECTIONS, type Sections } from "./settings.js";

/** Waits for people to approve or reject. It needs an engine, which keeps the approval while the run is parked. */
export class HumanExecutor extends BaseExecutor<Rules> {
  static readonly configSections: typeof SECTIONS = SECTIONS;

  static fromConfig(sections: Sections, setup?: ExecutorSetup): HumanExecutor {
    return new HumanExecutor(
      {
        human_approval: sections.human_approval,
        notifications: { telegram: sections["notifications.telegram"], slack: sections["notifications.slack"] },
        auth: { users: sections["auth.users"] ?? [] },
      },
      setup,
    );
  }

  readonly name: string = "human";
  readonly configSchema: typeof rulesSchema = rulesSchema;
  override readonly reentrant: boolean = true;
  override readonly checks: { readonly human: CheckType };
  override readonly channels: { readonly telegram: NotificationChannel; readonly slack: NotificationChannel };
  readonly #network: Network;
  #closing = new AbortController();
  readonly #messenger: Messenger;
  readonly #settings: HumanSettings;
  readonly #ask: Ask;
  #routesLoaded: Promise<void> | undefined;
  #host: ExecutorHost | undefined;

  /** With `setup`, the routes are read from the config file, and can name the channels of installed packages. */
  constructor(given: HumanSettings = {}, setup?: ExecutorSetup) {
    super();
    // A copy, since it is also what this executor's channels know each other by.
    const settings = { ...given };
    const types = new ChannelTypes({ ...approvalChannels, ...settings.approvalChannels }, setup?.packages ?? []);
    this.#settings = settings;
    this.#network = networkOf(settings);
    this.#messenger = new Messenger(
      settings,
      new Routes(settings, types, setup?.readConfig),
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

  override async loadFiles(): Promise<readonly Problem[]> {
    this.#routesLoaded ??= this.#messenger.routes.load();
    await this.#routesLoaded;
    return [];
  }

  override async start(host: ExecutorHost): Promise<void> {
    await this.loadFiles();
    this.#host = host;
  }

  async execute(step: StepConfig<Rules>, context: ExecutionContext): Promise<LLMOutput> {
    const { name, prompt_template: template, executor_config: rules } = step;
    const timeoutSeconds = step.timeout_seconds ?? DEFAULT_TIMEOUT_SECONDS;
    const verdict = await this.#ask({ spans: renderQuestion(name, template, context), rules, timeoutSeconds }, context);
    const { votes, ...fields } = verdict;
    const summary = describeVerdict(verdict);
    const confidence = verdict.decision === "approved" ? 1 : 0;
    return { confidence, summary, next_step_context: summary, fields, raw_response: { votes } };
  }

  override async provideApproval(request: ApprovalRequest, context: ExecutionContext): Promise<ApprovalVerdict> {
    const question = toQuestion(request);
    // A step's own approvers are checked when its pipeline loads. These are known only now.
    for (const { message } of this.#findProblems(question.rules)) context.logger.warn(message);
    return this.#ask(question, context);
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

  override async checkHealth(signal: AbortSignal): Promise<readonly HealthFinding[]> {
    await this.loadFiles();
    return checkChats(this.#settings, this.#messenger.routes, this.#network, signal);
  }

  override async close(): Promise<void> {
    this.#closing.abort();
    this.#closing = new AbortController();
    await Promise.all([this.#network.close(), this.#messenger.routes.close()]);
  }

  #findProblems(rules: Rules): StepProblem[] {
    return checkRules(rules, this.#settings.auth?.users);
  }
}
