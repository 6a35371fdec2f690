import { checkConfig, describeProblems } from "../config/check-config.js";
import type { BaseExecutor, StepConfig } from "../contract/base-executor.js";
import { StepgateError } from "../contract/errors.js";
import type { Logger } from "../contract/logger.js";
import { setLongTimeout, untilAborted } from "./abort.js";
import { type CheckedOutput, checkOutput } from "./check-output.js";
import { DEFAULT_DATA_LIMITS, showValue } from "./plain-data.js";
import { Secrets } from "./secrets.js";
import { SILENT_LOGGER } from "./silent-logger.js";
import { type RunStepOptions, standaloneContext } from "./standalone-context.js";
import { timeoutError, toStepgateError } from "./to-error.js";

/** A step with the keys that it has in YAML. */
export interface StepInput {
  readonly name?: string;
  readonly executor_config?: unknown;
  readonly prompt_template?: string;
  readonly timeout_seconds?: number;
}

const STARTING: symbol = Symbol.for("stepgate.standalone-start");

/**
 * Runs one step with no engine: checks its config, applies its timeout and checks its output. There is no gate, so a
 * veto shows as confidence 0. Starts the executor on first use; closing it is left to the caller.
 */
export async function runStep<Config>(
  executor: BaseExecutor<Config>,
  input: StepInput,
  options: RunStepOptions = {},
): Promise<CheckedOutput> {
  if (typeof executor?.execute !== "function") {
    const message = "The first argument is not an executor. Pass an instance of a class that extends BaseExecutor.";
    throw new StepgateError(message, { code: "bad_config" });
  }
  const secrets = new Secrets();
  const timeout = new AbortController();
  const signal = options.signal ? AbortSignal.any([options.signal, timeout.signal]) : timeout.signal;
  const seconds = input.timeout_seconds;
  const disarm =
    seconds === undefined ? undefined : setLongTimeout(() => timeout.abort(timeoutError(seconds)), seconds * 1000);
  let vetoed = false;
  try {
    const step = await checkStep(executor, input);
    refuseGuarded(executor, step);
    const context = standaloneContext(executor, step, signal, secrets, {
      ...options,
      onReport: (report) => {
        vetoed ||= report.veto !== undefined;
        options.onReport?.(report);
      },
    });
    await untilAborted(startOnce(executor, options.logger ?? SILENT_LOGGER), signal);
    signal.throwIfAborted();
    const returned = await untilAborted(Promise.resolve(executor.execute(step, context)), signal);
    const output = secrets.mask(checkOutput(returned, DEFAULT_DATA_LIMITS));
    return vetoed ? { ...output, confidence: 0 } : output;
  } catch (thrown) {
    if (!options.signal?.aborted) throw secrets.maskError(toStepgateError(timeout.signal.reason ?? thrown));
    throw new StepgateError("The step was cancelled.", { code: "cancelled", cause: options.signal.reason });
  } finally {
    disarm?.();
  }
}

export async function checkStep<Config>(executor: BaseExecutor<Config>, input: StepInput): Promise<StepConfig<Config>> {
  const { timeout_seconds: seconds } = input;
  if (seconds !== undefined && !(seconds > 0)) {
    const message = `timeout_seconds must be a number above 0, but it is ${showValue(seconds)}. For no limit, leave it out.`;
    throw new StepgateError(message, { code: "bad_config" });
  }
  const checked = await checkConfig(executor.configSchema, input.executor_config ?? {}, {
    jsonSchema: executor.configJsonSchema,
  });
  if (!checked.valid) {
    throw new StepgateError(describeProblems(checked.problems, ["executor_config"]), { code: "bad_config" });
  }
  return {
    name: input.name ?? executor.name,
    executor_config: checked.value,
    prompt_template: input.prompt_template ?? "",
    timeout_seconds: seconds,
  };
}

/** Only an engine can check guards, and running without them would be a way round. */
function refuseGuarded<Config>(executor: BaseExecutor<Config>, step: StepConfig<Config>): void {
  const [guard] = executor.describe?.(step).guards ?? [];
  if (guard === undefined) return;
  const message = `This step has the guard "${guard}", which needs an engine. Run it in a pipeline with createEngine from @stepgate/engine.`;
  throw new StepgateError(message, { code: "needs_engine" });
}

function startOnce(executor: BaseExecutor, logger: Logger): Promise<void> {
  const starting: Promise<void> | undefined = Reflect.get(executor, STARTING);
  if (starting) return starting;
  const started = (async (): Promise<void> => {
    await executor.loadFiles?.();
    await executor.start?.({
      logger,
      users: [],
      listWaits: async () => [],
      getWait: async () => undefined,
      answer: async () => ({ outcome: "unknown", message: "There are no waits without an engine." }),
    });
  })();
  Reflect.defineProperty(executor, STARTING, { value: started, configurable: true });
  started.catch(() => Reflect.deleteProperty(executor, STARTING));
  return started;
}
