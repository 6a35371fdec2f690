import { StepgateError } from "@stepgate/core";
import type { Settings } from "../../config/schema.js";

/** The address is never guessed: a job that reported to the wrong one would be waited for in vain. */
export function callbackUrl({ public_url: base }: Settings["server"], token: string): string {
  if (base !== undefined) return `${base.replace(/\/+$/, "")}/callbacks/${token}`;
  throw new StepgateError(
    "This step waits for a callback, which needs an address. Set server.public_url to where other systems reach stepgate serve.",
    { code: "bad_config" },
  );
}
