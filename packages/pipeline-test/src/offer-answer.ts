import type { BaseExecutor, JsonValue, Wait } from "@stepgate/core";
import { approvalTerms, takesDecision, toStepgateError } from "@stepgate/core/host";
import type { Answer } from "./test-schema.js";

/** Puts an answer through the executor's own `answerWait`. Gives what the wait settles with, or why it stays open. */
export function offerAnswer(
  taker: BaseExecutor,
  opened: Wait,
  answer: Answer,
): { value: JsonValue } | { fault: string } {
  const { decision, comment } = answer;
  if (decision && !takesDecision(opened)) return { fault: 'is no approval. Give what it is sent as "value".' };
  const value = (decision ? { decision, ...(comment !== undefined && { comment }) } : answer.value) as JsonValue;
  if (!taker.answerWait) return { value };

  const users = answerersOf(opened, answer);
  let [wait, message] = [opened, ""];
  for (const [index, user] of users.entries()) {
    try {
      const decided = taker.answerWait(wait, { value, user, via: wait.callback ? "callback" : "test" });
      if (decided.action === "settle")
        return index === users.length - 1
          ? { value: decided.value }
          : { fault: `is settled before ${users[index + 1]} answers. Shorten "by".` };
      wait = { ...wait, data: decided.data ?? wait.data };
      message = decided.message;
      if (decided.action === "refuse") break;
    } catch (thrown) {
      message = toStepgateError(thrown).message;
      break;
    }
  }
  return { fault: `is not settled by this answer: ${message}` };
}

/** Without `by`, an approval is decided by as many of its approvers as it takes. */
function answerersOf(wait: Wait, { by, decision }: Answer): (string | undefined)[] {
  if (by !== undefined) return [by].flat();
  const terms = approvalTerms(wait);
  if (!terms) return [undefined];
  const length = decision === "approve" ? terms.required_approvals : 1;
  return Array.from({ length }, (_, index) => terms.approvers?.[index] ?? `approver-${index + 1}`);
}
