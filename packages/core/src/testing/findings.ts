import { toStepgateError } from "../running/to-error.js";

/** Each rule, and how to mend an executor that breaks it. */
const REMEDIES = {
  brand: "Return an instance of a class that extends BaseExecutor from create().",
  name: 'Start the name with a letter, and use only letters, digits, "-", "_" and ".".',
  schema: "Set configSchema to a Standard Schema of a mapping, such as z.object({ … }).",
  samples: "Change the samples given to checkConformance, or mend the executor if they are right.",
  output: "Return plain data with a confidence from 0 to 1 and a summary.",
  mutation: "Copy what you need to change. The same step and variables serve other runs and retries.",
  describe:
    "List each rendered key under templates, with env: true where ${NAME} expands, and each child under pipelines.",
  concurrency: "Keep what belongs to one call in local variables. One executor serves many runs at once.",
  cancel: "Pass context.signal to all that you wait for, or check it and listen to it, and reject when it aborts.",
  failure: "Throw a StepgateError whose message names the cause and the fix.",
  lifecycle: "Let start() and close() finish by themselves, and let close() run without start() and more than once.",
  handles: "Clear timers, destroy sockets and end processes when a call ends or aborts, or at the latest in close().",
  waits: "Keep answerWait pure and synchronous, and let onWaitClosed hear of the same wait twice.",
  replay: "Build the keys of once, waitFor and runPipeline from constants, and keep no state outside their results.",
} as const;

export type Rule = keyof typeof REMEDIES;

/** Ends a check early. */
export class BrokenRule extends Error {
  constructor(
    readonly rule: Rule,
    message: string,
  ) {
    super(message);
  }
}

export class Findings {
  readonly #byRule = new Map<Rule, Set<string>>();

  add(rule: Rule, message: string): void {
    this.#byRule.set(rule, (this.#byRule.get(rule) ?? new Set<string>()).add(message));
  }

  /** Runs a check, and counts whatever it throws against the rule. Gives undefined if it threw. */
  async under<Result>(rule: Rule, check: () => Result | Promise<Result>): Promise<Result | undefined> {
    try {
      return await check();
    } catch (thrown) {
      this.add(thrown instanceof BrokenRule ? thrown.rule : rule, messageOf(thrown));
      return undefined;
    }
  }

  throwIfAny(): void {
    const { size } = this.#byRule;
    if (size === 0) return;
    const entries = [...this.#byRule].map(
      ([rule, messages]) => `- ${rule}: ${[...messages].join("\n  ")}\n  To mend it: ${REMEDIES[rule]}`,
    );
    throw new Error(
      [`The executor breaks ${size} ${size === 1 ? "rule" : "rules"} of the contract.`, ...entries].join("\n"),
    );
  }
}

export function messageOf(thrown: unknown): string {
  return toStepgateError(thrown).message;
}
