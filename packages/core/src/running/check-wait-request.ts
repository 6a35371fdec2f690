import { StepgateError } from "../contract/errors.js";
import type { Wait, WaitRequest } from "../contract/wait.js";

/** Throws if no wait can be opened for the request. Gives the wait's `kind` and `callback`, where it has them. */
export function checkWaitRequest({
  kind: given,
  callback,
  timeoutSeconds,
}: WaitRequest): Pick<Wait, "kind" | "callback"> {
  const refuse = (message: string): never => {
    throw new StepgateError(message, { code: "bad_executor" });
  };
  if (timeoutSeconds !== undefined && !(timeoutSeconds >= 0))
    refuse(`A wait's timeoutSeconds must be a number from 0 up, but it is ${timeoutSeconds}.`);
  const kind = given ?? (callback ? "callback" : undefined);
  if (kind === undefined) return {};
  if (typeof kind !== "string" || !/^[\w-]{1,50}$/.test(kind)) refuse(`A wait's kind must be a word, such as "job".`);
  if (callback && kind === "approval")
    refuse("An approval cannot have a callback, which anyone with its address can answer.");
  return callback ? { kind, callback: true } : { kind };
}
