import { AsyncLocalStorage } from "node:async_hooks";
import { StepgateError } from "@stepgate/core";

const actions = new AsyncLocalStorage<{ readonly owner: object; isOver: boolean }>();
let running = 0;

/** Runs the action of a `once`, so that `refuseInsideOnce` knows what it calls, before an `await` or after. */
export async function runOnceAction<Result>(owner: object, action: () => Result | Promise<Result>): Promise<Result> {
  const state = { owner, isOver: false };
  running += 1;
  try {
    return await actions.run(state, action);
  } finally {
    state.isOver = true;
    // While it is on, it slows every promise in the process.
    if (--running === 0) actions.disable();
  }
}

export function refuseInsideOnce(owner: object, call: string): void {
  const state = actions.getStore();
  if (state?.owner !== owner || state.isOver) return;
  throw new StepgateError(`${call} was called inside once, where a step cannot park. Call it before or after.`, {
    code: "bad_executor",
  });
}
