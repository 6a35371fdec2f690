import { createHash, timingSafeEqual } from "node:crypto";
import { userInfo } from "node:os";
import type { AnswerResult, ApprovalChoice, WaitAnswer } from "@stepgate/core";
import { takesDecision } from "@stepgate/core/host";
import type { Engine, Settings } from "@stepgate/engine";
import { CommandError, messageOf } from "../errors.js";
import { EXIT } from "../exit-codes.js";
import { awaitedThing } from "../following/describe-wait.js";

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

/** A token that proves nothing is refused. Falling back to a guest would record the answer under another name. */
export function identify({ auth }: Settings): Pick<WaitAnswer, "user" | "guest"> {
  const given = process.env.STEPGATE_TOKEN?.trim();
  if (!given) return { guest: systemUser() };
  let unread = "";
  const user = auth.users.find((candidate) => {
    try {
      return candidate.token !== undefined && timingSafeEqual(digest(candidate.token.trim()), digest(given));
    } catch (error) {
      // One person's environment need not hold the variables of the others' tokens.
      unread ||= ` Not every user could be compared: ${messageOf(error)}`;
      return false;
    }
  });
  if (!user)
    throw new CommandError(`STEPGATE_TOKEN matches nobody in auth.users. Correct or unset it.${unread}`, EXIT.failed);
  if (user.role === "viewer")
    throw new CommandError(`${user.name} is a viewer. Answering takes the role approver or admin.`, EXIT.failed);
  return { user: user.name };
}

function digest(token: string): Buffer {
  return createHash("sha256").update(token).digest();
}

function systemUser(): string {
  try {
    return userInfo().username;
  } catch {
    // A container may run under an id that has no name.
    return `uid ${process.getuid?.()}`;
  }
}
