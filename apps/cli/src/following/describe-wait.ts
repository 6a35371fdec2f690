import type { Wait } from "@stepgate/core";
import { APPROVAL_TIMER, takesDecision } from "@stepgate/core/host";
import type { Settings } from "@stepgate/engine";
import type { OpenWait } from "../client/client.js";
import { duration, time } from "../output/format.js";
import { type Line, paint } from "../output/line.js";

/** A wait that people cannot answer. It has no token, since whoever holds that could answer in the program's place. */
export type OtherWait = Pick<Wait, "step" | "kind" | "message" | "expires_at"> & { readonly callback: boolean };

/** An approval's own timers are not shown: the run waits for the approval. */
export function isOtherWait(wait: OpenWait): boolean {
  return !takesDecision(wait) && wait.kind !== APPROVAL_TIMER;
}

export function toOtherWait({ step, kind, callback, message, expires_at }: OpenWait): OtherWait {
  return { step, kind, callback: callback === true, message, expires_at };
}

export function awaitedThing({ kind, callback }: Pick<Wait | OtherWait, "kind" | "callback">): string {
  if (kind === "timer") return "its timer";
  if (kind === "event") return "an event";
  const detail = kind === "callback" ? "" : ` (${kind})`;
  return callback ? `a callback${detail}` : `an outside answer${detail}`;
}

/** `local` is for a run that no server may know of. */
export function otherWaitLines(wait: OpenWait, local: Settings["server"] | undefined): Line[] {
  const { pipeline_name, step, message, expires_at, callback, kind } = wait;
  const name = `${pipeline_name} › ${step}`;
  if (kind === "timer" && expires_at)
    return [[paint("cyan", "… "), paint("bold", `${name} sleeps`), ` until ${time(expires_at)}`]];
  const expiry = expires_at ? `, for up to ${duration(Date.parse(expires_at) - Date.now())}` : "";
  const place = callback ? ` at ${local?.public_url}` : "";
  const route = `  It arrives through "stepgate serve", which must be running${place} on this database.`;
  return [
    [paint("cyan", "… "), paint("bold", `${name} waits for ${awaitedThing(wait)}`), expiry],
    ...(message?.trim().split(/\r?\n/) ?? []).map((line) => [paint("cyan", "  │ "), line]),
    ...(local && (callback || kind === "event") ? [[paint("dim", route)]] : []),
  ];
}
