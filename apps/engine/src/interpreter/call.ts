import { StepgateError } from "@stepgate/core";
import { afterSeconds, earliest } from "../backend/clock.js";
import type { CallState } from "../backend/rows.js";
import type { Retry } from "../loading/definition.js";
import { merge } from "../merge.js";
import { findOverspend, hasBudget } from "./budget.js";
import { type Call, Entry, groupTimeoutError } from "./entry.js";
import { retryDelaySeconds } from "./gate.js";
import { stepLogger } from "./run-context.js";
import type { StepRun } from "./step-run.js";
import { never } from "./strands.js";

export type CallResult<Value> =
  | { readonly value: Value; readonly veto: string | undefined; readonly error?: undefined }
  | { readonly error: StepgateError };

/** The codes of errors that end a step from outside, whichever of its calls was in progress. */
export const HALTED = "group_halted";
export const OVER_BUDGET = "budget";

/** Makes a call with its timeout and retries, going on from wherever the step's row says that it had got to. */
export async function makeCall<Value>(step: StepRun, call: Call<Value>, retry?: Retry): Promise<CallResult<Value>> {
  const { session } = step;
  let state = resumeState(step, call);
  for (;;) {
    if (state.retryAt !== undefined || state.blockedOn) await sleep(step, state);
    if (state.retryAt !== undefined) state = { id: call.id, attempt: state.attempt + 1, reentrant: call.reentrant };

    const refusal =
      refuse(step, state) ?? (hasBudget(session) && !state.blockedOn ? await refuseSpending(step) : undefined);
    if (refusal) {
      await withdraw(step, "cancelled", refusal.message);
      return { error: refusal };
    }
    if (session.draining) await session.strands.park(() => false, session.now()).then(never);

    const own = call.timeoutSeconds === undefined ? undefined : afterSeconds(session.now(), call.timeoutSeconds);
    const deadline = state.deadline ?? earliest([own, step.group?.deadline]);
    state = merge(state, { deadline, blockedOn: undefined, veto: step.vetoOf(call.id) });
    step.save({ status: "running", call: state, attempts: Math.max(state.attempt, step.row.attempts ?? 0) });
    await session.saved();
    if (step.group?.halted) continue;

    const answersBefore = call.reentrant ? countAnswers(step) : Number.POSITIVE_INFINITY;
    const result = await new Entry(step, call, state).run();
    if (result.kind === "parked") {
      state = { ...state, blockedOn: result.blockedOn, veto: step.vetoOf(call.id) };
      step.save({ status: "waiting", call: state });
      continue;
    }
    if (session.history.hasOpen(step.name)) {
      const timedOut = result.kind === "error" && result.error.code === "timeout";
      await withdraw(
        step,
        timedOut ? "expired" : "cancelled",
        `The parent's step "${step.name}" ${timedOut ? "timed out" : "ended"}.`,
      );
    }
    if (result.kind === "value") return { value: result.value, veto: step.vetoOf(call.id) };
    // An answer that came while the executor was still announcing its wait counts, so it goes in again to collect it.
    if (result.error.kind !== "fatal" && countAnswers(step) > answersBefore) continue;

    const error = session.services.variables.secrets.maskError(result.error);
    const delay = retryDelaySeconds(retry, state.attempt, error);
    const retryAt = delay === undefined ? undefined : afterSeconds(session.now(), delay);
    if (retryAt === undefined || retryAt >= (step.group?.deadline ?? Number.POSITIVE_INFINITY)) return { error };
    state = { ...state, retryAt, veto: step.vetoOf(call.id) };
    step.save({ status: "waiting", call: state, error: error.message });
    stepLogger(session, step.name).warn(
      `Attempt ${state.attempt} of ${retry?.attempts} failed; the next is in ${delay} s. ${error.message}`,
    );
  }
}

function resumeState(step: StepRun, call: Call<unknown>): CallState {
  const stored = step.row.call;
  if (stored?.id !== call.id) return { id: call.id, attempt: 1, reentrant: call.reentrant };
  const { waits, children } = step.session.history;
  const hasWaited = waits.ofStep(step.name).length + children.ofStep(step.name).length > 0;
  // Work that a crash cut off starts over and gets its full time. A deadline that people or children work to stays.
  return step.row.status === "waiting" || hasWaited ? stored : { ...stored, deadline: undefined };
}

function countAnswers({ session, name }: StepRun): number {
  return session.history.waits.ofStep(name).filter(({ status }) => status === "settled").length;
}

async function sleep(step: StepRun, { retryAt, blockedOn = [], deadline }: CallState): Promise<void> {
  const { session, group } = step;
  const { history, services } = session;
  const waits = blockedOn.flatMap((id) => history.waits.byId.get(id) ?? []);
  const wakeAt =
    retryAt ??
    earliest([deadline, ...waits.map(({ expires_at }) => (expires_at === null ? undefined : Date.parse(expires_at)))]);
  const isReady = (): boolean => group?.halted === true || blockedOn.some((id) => !history.isOpen(id));
  if (isReady()) return;
  if (wakeAt !== undefined && wakeAt <= session.now()) {
    // Only the journal can say whether an answer came just before the deadline.
    if (blockedOn.length > 0) await sync(step);
    return;
  }
  for (const { executor } of waits) services.listenFor(executor);
  await session.strands.park(isReady, wakeAt);
}

function refuse({ group, session }: StepRun, state: CallState): StepgateError | undefined {
  if (group?.halted) return new StepgateError("Another branch ended the run.", { code: HALTED });
  const tooLate = state.deadline === undefined && session.now() >= (group?.deadline ?? Number.POSITIVE_INFINITY);
  return tooLate ? groupTimeoutError(group?.timeoutSeconds) : undefined;
}

async function refuseSpending(step: StepRun): Promise<StepgateError | undefined> {
  const overspend = await findOverspend(step.session);
  return overspend === undefined ? undefined : new StepgateError(overspend, { code: OVER_BUDGET, kind: "fatal" });
}

async function withdraw(step: StepRun, as: "expired" | "cancelled", reason: string): Promise<void> {
  if (!step.session.history.hasOpen(step.name)) return;
  step.session.write({ kind: "withdraw", step: step.name, as, reason });
  await sync(step);
}

/** A sync uses up the run's wake-up, so it must also rouse the other branches that it brought news for. */
async function sync({ session }: StepRun): Promise<void> {
  const now = await session.sync();
  if (!session.draining) session.strands.poke(now);
}
