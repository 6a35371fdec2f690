import { StepgateError } from "@stepgate/core";
import type { Retry } from "../../definition/definition.js";
import { afterSeconds, earliest } from "../../journal/clock.js";
import type { CallState } from "../../journal/rows.js";
import { type ActiveStep, HALTED, haltedError } from "../session/active-step.js";
import { hasBudget, refuseSpending } from "../session/budget.js";
import { stepLogger } from "../session/run-context.js";
import { giveUpActions } from "./acting.js";
import { beginCall } from "./begin-call.js";
import { refusedError, vetoForChildren, vetoForUnreadAnswer, withdraw } from "./close-call.js";
import { type Call, groupTimeoutError, Invocation } from "./invocation.js";
import { refuseDelisted } from "./replay-limits.js";

export type CallResult<Value> =
  | { readonly value: Value; readonly veto: string | undefined; readonly error?: undefined }
  | { readonly error: StepgateError };

/** Makes a call with its timeout and retries, going on from wherever the step's row says that it had got to. */
export async function makeCall<Value>(step: ActiveStep, call: Call<Value>, retry?: Retry): Promise<CallResult<Value>> {
  const { session } = step;
  if (session.options.isReplay) return replayCall(step, call);
  giveUpActions(step);
  let state = resumeState(step, call);
  for (;;) {
    if (state.retryAt !== undefined || state.blockedOn) await sleep(step, state);
    // A child that was given up may still be cleaning up, and must not meet its successor.
    if (state.retryAt !== undefined || step.row.call?.id !== call.id) {
      if (session.history.hasOpen(step.name)) await waitForChildren(step);
    }
    if (state.retryAt !== undefined)
      state = { id: call.id, attempt: state.attempt + 1, reentrant: call.reentrant, answersRead: state.answersRead };

    const refusal =
      refuse(step, state) ?? (hasBudget(session) && !state.blockedOn ? await refuseSpending(session) : undefined);
    if (refusal) return giveUp(step, refusal);
    if (session.lifecycle.draining) return session.tasks.abandon();

    const begun = await beginCall(step, call, state);
    if (begun instanceof StepgateError) return giveUp(step, begun);
    if (!begun) continue;
    state = begun;

    const answersBefore = call.reentrant ? countAnswers(step) : Number.POSITIVE_INFINITY;
    const invocation = new Invocation(step, call, state);
    const result = await invocation.run();
    giveUpActions(step);
    const { heard } = invocation;
    if (heard && heard.answers.size > (state.answersRead ?? 0)) {
      state = { ...state, answersRead: heard.answers.size, veto: step.vetoOf(call.id) };
      step.note({ call: state });
    }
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
    const isVetoed = result.kind === "value" && step.vetoOf(call.id) !== undefined;
    const hasChildren = session.history.children.byId.size > 0;
    const refused = hasChildren && !isVetoed ? await vetoForChildren(step, heard?.verdicts) : undefined;
    if (result.kind === "value") return { value: result.value, veto: step.vetoOf(call.id) };
    if (refused !== undefined) return { error: refusedError(result.error) };
    // An answer that came while the executor was still announcing its wait counts, so it goes in again to collect it.
    if (result.error.kind !== "fatal" && countAnswers(step) > answersBefore) continue;

    const { error } = result;
    const delay = retryDelaySeconds(retry, state.attempt, error);
    const retryAt = delay === undefined ? undefined : afterSeconds(session.now(), delay);
    if (retryAt === undefined || retryAt >= (step.deadline ?? Number.POSITIVE_INFINITY)) {
      vetoForUnreadAnswer(step);
      return { error };
    }
    state = { ...state, retryAt, veto: step.vetoOf(call.id) };
    step.save({ status: "waiting", call: state, error: session.services.variables.secrets.maskText(error.message) });
    stepLogger(session, step.name).warn(
      `Attempt ${state.attempt} of ${retry?.attempts} failed; the next is in ${delay} s. ${error.message}`,
    );
  }
}

async function giveUp(step: ActiveStep, error: StepgateError): Promise<CallResult<never>> {
  await withdraw(step, "cancelled", error.message);
  if (error.code !== HALTED) vetoForUnreadAnswer(step);
  return { error };
}

async function waitForChildren(step: ActiveStep): Promise<void> {
  const { history, tasks } = step.session;
  const isReady = (): boolean => isHalted(step) || !history.hasOpen(step.name);
  if (!isReady()) await tasks.park(step.name, isReady, undefined);
}

/** Lets the executor read the answers that its call was given, as it may after a deadline. It can begin nothing. */
async function replayCall<Value>(step: ActiveStep, call: Call<Value>): Promise<CallResult<Value>> {
  const state = step.row.call;
  if (state?.id === call.id && call.reentrant) {
    const result = await new Invocation(step, call, { ...state, deadline: 0 }).run();
    if (result.kind === "value") return { value: result.value, veto: step.vetoOf(call.id) };
  }
  vetoForUnreadAnswer(step);
  return { error: haltedError() };
}

function resumeState(step: ActiveStep, call: Call<unknown>): CallState {
  const stored = step.row.call;
  if (stored?.id !== call.id) return { id: call.id, attempt: 1, reentrant: call.reentrant };
  const { waits, children } = step.session.history;
  const hasWaited = waits.ofStep(step.name).length + children.ofStep(step.name).length > 0;
  // Work that a crash cut off starts over and gets its full time. A deadline that people or children work to stays.
  return step.row.status === "waiting" || hasWaited ? stored : { ...stored, deadline: undefined };
}

function countAnswers({ session, name }: ActiveStep): number {
  return session.history.waits.ofStep(name).filter(({ status }) => status === "settled").length;
}

async function sleep(step: ActiveStep, { retryAt, blockedOn = [], deadline }: CallState): Promise<void> {
  const { session } = step;
  const { history, services } = session;
  const waits = blockedOn.flatMap((id) => history.waits.byId.get(id) ?? []);
  const wakeAt =
    retryAt ??
    earliest([deadline, ...waits.map(({ expires_at }) => (expires_at === null ? undefined : Date.parse(expires_at)))]);
  const isReady = (): boolean => isHalted(step, blockedOn) || blockedOn.some((id) => !history.isOpen(id));
  if (isReady()) return;
  if (wakeAt !== undefined && wakeAt <= session.now()) {
    // Only the journal can say whether an answer came just before the deadline.
    if (blockedOn.length > 0) await session.tasks.sync();
    return;
  }
  for (const { executor } of waits) services.listenFor(executor);
  await session.tasks.park(step.name, isReady, wakeAt);
}

function isHalted({ group, session }: ActiveStep, blockedOn: readonly string[] = []): boolean {
  if (!group?.isLost) return group?.halted === true;
  return group.halted || blockedOn.some((id) => session.history.waits.byId.get(id)?.status === "open");
}

function refuse(step: ActiveStep, state: CallState): StepgateError | undefined {
  const { group, session } = step;
  if (isHalted(step, state.blockedOn)) return haltedError();
  const tooLate = state.deadline === undefined && session.now() >= (group?.deadline ?? Number.POSITIVE_INFINITY);
  return tooLate ? groupTimeoutError(group?.timeoutSeconds) : refuseDelisted(session);
}

/** The pause after a failed attempt, or undefined if there is to be no other. */
function retryDelaySeconds(retry: Retry | undefined, attempt: number, error: StepgateError): number | undefined {
  if (!retry || attempt >= retry.attempts || error.kind !== "retryable") return undefined;
  const backoff =
    retry.backoff === "fixed" ? retry.delay_seconds : retry.delay_seconds * 2 ** Math.min(attempt - 1, 64);
  return Math.max(backoff, Number.isFinite(error.retryAfterSeconds) ? Number(error.retryAfterSeconds) : 0);
}
