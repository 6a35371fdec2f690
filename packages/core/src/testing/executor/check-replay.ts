import { setTimeout as sleep } from "node:timers/promises";
import type { BaseExecutor } from "../../contract/base-executor.js";
import { BrokenRule } from "../findings.js";
import type { Bench } from "./bench.js";
import type { Baseline } from "./check-calls.js";
import { type Cuts, DURABLE_CALLS } from "./step-journal.js";
import { CUT_OFF, readOutput, type StepRun } from "./step-run.js";

/** Lends the executor for one entry into `execute`. */
type Lend = (use: (executor: BaseExecutor) => Promise<unknown>) => Promise<unknown>;

/** However often a step is cut off and entered again, it must do no more than an undisturbed run, and end the same. */
export async function checkReplay(bench: Bench, executor: BaseExecutor, baseline: Baseline): Promise<void> {
  const { once, waitFor, askApproval, runPipeline } = baseline.run.journal.keys;
  const replay = async (when: string, cuts: Cuts, lend: Lend): Promise<void> => {
    const run = bench.newRun(executor, baseline.run.step);
    const what = `step, entered again ${when},`;
    let returned: unknown = CUT_OFF;
    while (returned === CUT_OFF) {
      // Lets a key that was made from the clock show itself.
      await sleep(2);
      const entry = lend((current) => bench.finishRun("replay", what, run, () => run.enter(current, cuts)));
      // Repeated work is the likelier cause of any failure, such as running out of answers.
      returned = await entry.finally(() => expectNoMoreWork(run, baseline.run, what));
    }
    const { confidence } = readOutput(returned);
    if (confidence !== baseline.output.confidence) {
      throw new BrokenRule("replay", `${what} gave confidence ${confidence} instead of ${baseline.output.confidence}.`);
    }
  };
  const restarted: Lend = (use) => bench.withExecutor(use);

  if (waitFor.size + askApproval.size + runPipeline.size > 0) {
    await replay("after waiting", "park", (use) => use(executor));
    await replay("in a new process after waiting", "park", restarted);
  }
  if (executor.reentrant && once.size > 0) await replay("after a crash", "crash", restarted);
}

function expectNoMoreWork(run: StepRun, undisturbed: StepRun, what: string): void {
  for (const call of DURABLE_CALLS) {
    const keys = [...run.journal.keys[call].keys()];
    const needed = undisturbed.journal.keys[call].size;
    if (keys.length <= needed) continue;
    const list = keys.map((key) => JSON.stringify(key)).join(", ");
    throw new BrokenRule(
      "replay",
      `${what} repeated work: it called ${call} with the keys ${list}, but needs only ${needed}.`,
    );
  }
}
