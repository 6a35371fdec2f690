import { StepgateError } from "@stepgate/core";

/** A misspelt key would give a report of something else, which looks just as right. */
export function refuseUnknownKeys(given: object, known: readonly string[], what: string): void {
  const key = Object.keys(given).find((key) => !known.includes(key));
  if (key === undefined) return;
  const message = `There is no ${what} ${JSON.stringify(key)}. Use one of: ${known.join(", ")}.`;
  throw new StepgateError(message, { code: "bad_event" });
}
