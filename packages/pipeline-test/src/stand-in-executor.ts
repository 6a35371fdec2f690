import {
  BaseExecutor,
  type CheckResult,
  type CheckType,
  type ExecutionContext,
  type JsonObject,
  type LLMOutput,
  type NotificationChannel,
  type StepConfig,
  type StepDescription,
  StepgateError,
  type TraceEvent,
} from "@stepgate/core";
import type { Clock } from "@stepgate/engine/internal";
import type { CalibrationHistory } from "./calibration-history.js";
import { type Recorder, renderConfig } from "./recorder.js";
import type { Script } from "./script.js";
import { fullName } from "./step-names.js";
import { CALL_KEYS, type CallStandIn, CHECK_KEYS, type CheckStandIn, type Conduct, without } from "./test-schema.js";

/** What the stand-ins of one case share. */
export interface Stage {
  readonly script: Script;
  readonly clock: Clock;
  readonly recorder: Recorder;
  readonly history: CalibrationHistory;
}

/** Longer than any timeout that a pipeline sets, and short enough for many retries to stay within the calendar. */
const NO_ANSWER_SECONDS = 10 * 365 * 24 * 3600;
/** Grounding does not ask its judge about a step with no trace. */
const DEFAULT_TRACE: readonly TraceEvent[] = [{ type: "text", content: "A stand-in answered." }];

/** Loads as the real executor does, and answers from the case. */
export class StandInExecutor extends BaseExecutor {
  readonly name: string;
  readonly configSchema: BaseExecutor["configSchema"];
  override readonly configJsonSchema: BaseExecutor["configJsonSchema"];
  override readonly reentrant: boolean | undefined;
  override readonly checks: Readonly<Record<string, CheckType>>;
  override readonly channels: Readonly<Record<string, NotificationChannel>>;

  constructor(
    private readonly real: BaseExecutor,
    private readonly stage: Stage,
  ) {
    super();
    this.name = real.name;
    this.configSchema = real.configSchema;
    this.configJsonSchema = real.configJsonSchema;
    this.reentrant = real.reentrant;
    this.checks = mapValues(real.checks, (check) => standInCheck(check, stage));
    this.channels = mapValues(real.channels, (channel) => standInChannel(channel, stage));
  }

  override describe(step: StepConfig): StepDescription {
    return this.real.describe?.(step) ?? {};
  }

  async execute(step: StepConfig, context: ExecutionContext): Promise<LLMOutput> {
    const { script, recorder, history } = this.stage;
    const call = await script.identify(context);
    const description = this.describe(step);
    if (description.pipelines?.length && !script.find(call)) return this.real.execute(step, context);

    context.render(step.prompt_template);
    const config = renderConfig(step.executor_config, description, context);
    const standIn = script.take(call) as CallStandIn;
    const definition = call.path.at(-1)?.step;
    if (call.section === "steps" && definition) {
      recorder.noteCall(fullName(call.path), config);
      history.set(definition, standIn, script.accuracyOf(call.path));
    }
    const { usage, model, provider, trace = DEFAULT_TRACE } = standIn;
    for (const event of trace) context.trace(event);
    context.report({ usage, model, provider });
    await perform(standIn, context, this.stage.clock);
    // The engine checks it, as it does any executor's output.
    return { summary: "", ...without(standIn, CALL_KEYS) } as LLMOutput;
  }
}

function standInCheck(real: CheckType, { script, clock }: Stage): CheckType {
  const { configSchema, defaultTimeoutSeconds, observes, operatorOnly } = real;
  return {
    configSchema,
    defaultTimeoutSeconds,
    observes,
    operatorOnly,
    describe: (check) => real.describe?.(check) ?? {},
    async run(check, context): Promise<CheckResult> {
      const call = await script.identify(context, check.name);
      renderConfig(check.config, real.describe?.(check), context);
      const given = script.take(call) as boolean | CheckStandIn;
      const standIn: CheckStandIn = typeof given === "boolean" ? { passed: given } : given;
      await perform(standIn, context, clock);
      const { passed, detail = "A stand-in answered." } = standIn;
      const observed = without(standIn, CHECK_KEYS) as JsonObject;
      // A stand-in that gives only a verdict leaves nothing for `expect` to read.
      const conclusive = passed === false || Object.keys(observed).length === 0;
      return { passed: passed ?? true, conclusive, detail, observed };
    },
  };
}

function standInChannel(real: NotificationChannel, { recorder }: Stage): NotificationChannel {
  return {
    configSchema: real.configSchema,
    describe: (notification) => real.describe?.(notification) ?? {},
    async send(notification, context): Promise<void> {
      const config = renderConfig(notification.config, real.describe?.(notification), context);
      const text = context.render(notification.template).trim() || JSON.stringify(Object(config).payload ?? {});
      recorder.noteNotification(context.runId, { text, config });
    },
  };
}

async function perform(conduct: Conduct, context: ExecutionContext, clock: Clock): Promise<void> {
  const { error, error_kind: kind = "retryable", veto, takes_seconds = 0, no_answer } = conduct;
  if (no_answer || takes_seconds > 0) await sleep(no_answer ? NO_ANSWER_SECONDS : takes_seconds, context.signal, clock);
  if (no_answer) throw new StepgateError("Timed out with no answer.", { code: "timeout", kind: "retryable" });
  if (veto !== undefined) context.report({ veto });
  if (error !== undefined) throw new StepgateError(error, { code: "stand_in", kind });
}

function sleep(seconds: number, signal: AbortSignal, clock: Clock): Promise<void> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const cancel = clock.at(clock.now() + Math.ceil(seconds * 1000), resolve);
    signal.addEventListener("abort", () => {
      cancel();
      reject(signal.reason);
    });
  });
}

function mapValues<Value>(
  record: Readonly<Record<string, Value>> = {},
  map: (value: Value) => Value,
): Record<string, Value> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, map(value)]));
}
