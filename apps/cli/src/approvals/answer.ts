import type { AnswerResult, ApprovalChoice, WaitAnswer } from "@stepgate/core";
import { takesDecision } from "@stepgate/core/host";
import type { Engine, Settings } from "@stepgate/engine";
import { CommandError } from "../errors.js";
import { EXIT } from "../exit-codes.js";
import { awaitedThing } from "../following/describe-wait.js";
import { systemUser, tokenUser } from "../who.js";

export type Decision = "approve" | "reject";

/** What goes with a decision. */
export type Details = ApprovalChoice & { readonly comment?: string };

export async function answer(
  engine: Engine,
  token: string,
  decision: Decision,
  { comment, option, values }: Details = {},
): Promise<AnswerResult> {
  const wait = await engine.getWait(token);
  // Its executor would take any answer for the one that it waits for, a rejection too.
  if (wait && !takesDecision(wait)) {
    const message = `That is no approval: the step "${wait.step}" waits for ${awaitedThing(wait)}. To stop it, cancel run ${wait.run_id}.`;
    return { outcome: "refused", message, wait };
  }
  const value = {
    decision,
    ...(comment !== undefined && { comment }),
    ...(option !== undefined && { option }),
    ...(values && { values }),
  };
  return engine.signal(token, { value, ...identify(engine.settings), via: "cli" });
}

export function identify(settings: Settings): Pick<WaitAnswer, "user" | "guest"> {
  const user = tokenUser(settings);
  if (!user) return { guest: systemUser() };
  if (user.role === "viewer")
    throw new CommandError(`${user.name} is a viewer. Answering takes the role approver or admin.`, EXIT.failed);
  return { user: user.name };
}
