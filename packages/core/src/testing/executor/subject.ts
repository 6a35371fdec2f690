import type { Variables } from "@stepgate/template";
import type { ApprovalChoice } from "../../contract/approval.js";
import type { BaseExecutor } from "../../contract/base-executor.js";
import type { ChildRunResult } from "../../contract/context.js";
import type { User } from "../../contract/host.js";
import type { WaitAnswer } from "../../contract/wait.js";
import type { StepInput } from "../../running/run-step.js";

/** An executor, and the samples that the kit runs it with. */
export interface ConformanceSubject {
  /** Makes a new executor each time. Start the test's own servers before, not in here, or they count as its leaks. */
  create(): BaseExecutor | Promise<BaseExecutor>;
  /** Succeeds. It is run many times, also several at once. Its approvals are approved. */
  readonly step: StepInput;
  /** Runs until it is aborted. Its waits and approvals get no answer, and its child pipelines never end. */
  readonly slowStep?: StepInput;
  /**
   * Has a valid config, and then throws, vetoes or gives confidence 0. Its waits expire, its approvals are rejected and its
   * child pipelines cannot start.
   */
  readonly failingStep?: StepInput;
  readonly variables?: Variables;
  /** Where `${NAME}` is looked up. Default `process.env`. */
  readonly env?: Readonly<Record<string, string | undefined>>;
  /**
   * Offered in turn to the waits of `step`, through `answerWait`. For a callback, `value` is the body. A wait that is still
   * open after the last one expires.
   */
  readonly answers?: readonly WaitAnswer[];
  /** What the approvers of `step` choose. Default: the first option, and each field's default. */
  readonly choice?: ApprovalChoice;
  /** How each child pipeline of `step` ends. Default: completed, with confidence 1. */
  readonly childRun?: ChildRunResult;
  /** Counts the jobs that are running in the test's fake service. With it, the kit checks that a cancel stops the job of `slowStep`. */
  running?(): number | Promise<number>;
  readonly users?: readonly User[];
  /** How long an abort, `close` and the release of handles may each take. A step gets three times as long. Default 10. */
  readonly patienceSeconds?: number;
}
