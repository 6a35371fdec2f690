import type { AnswerResult } from "@stepgate/core";
import { takesDecision } from "@stepgate/core/host";
import type { Engine } from "@stepgate/engine";
import { type Caller, hasRole } from "../access/roles.js";
import type { Decision } from "../server-context.js";

/** The approval's executor has the last word: it may ask for a known user, or for more approvals. */
export async function decide(
  engine: Engine,
  token: string,
  { decision, comment }: Decision,
  caller: Caller | undefined,
  via: "api" | "web",
): Promise<AnswerResult> {
  const wait = await engine.getWait(token);
  if (!wait || !takesDecision(wait))
    return { outcome: "unknown", message: "There is no such token. Check that it was copied whole." };
  if (caller && !hasRole(caller, "approver"))
    return { outcome: "refused", message: "A viewer cannot decide. Ask an approver.", wait };
  const note = comment?.trim();
  return engine.signal(token, { value: note ? { decision, comment: note } : { decision }, user: caller?.name, via });
}
