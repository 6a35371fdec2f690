import type { TraceEvent } from "@stepgate/core";
import { untilAborted } from "@stepgate/core/host";
import type { SendOptions } from "./conversation.js";
import { type Action, type Decision, type Journal, runTraced } from "./journal.js";

/** For a turn that a person attends. It is never replayed, so it keeps nothing. */
export function chatJournal({ onTrace, approve }: SendOptions, signal: AbortSignal): Journal {
  const trace = (event: TraceEvent): void => onTrace?.(event);
  const run = <Result>(action: Action<Result>): Promise<Result> => runTraced(action, trace);
  return {
    once: run,
    atMostOnce: run,
    trace,
    flush: async (): Promise<void> => {},
    checkBudget: async (): Promise<void> => {},
    async ask(_key, question): Promise<Decision> {
      if (!approve) return { decision: "unasked" };
      const answer = await untilAborted(Promise.resolve(approve(structuredClone(question), signal)), signal);
      return { decision: answer?.approved === true ? "approved" : "rejected", comment: answer?.comment };
    },
  };
}
