import { type SourceHeaders, StepgateError } from "@stepgate/core";
import { valueAt } from "@stepgate/core/host";

export function unverified(message: string): StepgateError {
  return new StepgateError(message, { code: "unverified" });
}

/** Undefined if it is missing or empty. */
export function headerOf(headers: SourceHeaders, name: string): string | undefined {
  return (valueAt(headers, [name.toLowerCase()]) as string | undefined)?.trim() || undefined;
}

/** A header that a check cannot do without. */
export function requireHeader(headers: SourceHeaders, name: string, fix: string): string {
  const value = headerOf(headers, name);
  if (value === undefined) throw unverified(`It has no ${name} header. ${fix}`);
  return value;
}

/** Call it once the signature holds, so that only the sender hears about this machine's clock. */
export function requireRecent(timestamp: string, header: string, toleranceSeconds: number): true {
  if (!/^\d{1,11}$/.test(timestamp)) throw unverified(`Its ${header} header is not a time in Unix seconds.`);
  const age = Math.floor(Date.now() / 1000) - Number(timestamp);
  if (Math.abs(age) <= toleranceSeconds) return true;
  const when = age > 0 ? `${age} seconds old` : `${-age} seconds in the future`;
  throw unverified(`Its ${header} is ${when}, so it may be a replay. Check both clocks, or raise tolerance_seconds.`);
}
