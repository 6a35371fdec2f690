import { type ExecutionContext, StepgateError } from "@stepgate/core";
import { renderMessage } from "../markup/render-message.js";
import { cut, hasMarkup, type Span, toPlainText } from "../markup/span.js";
import type { Messenger } from "../routing/messenger.js";
import type { HumanSettings } from "../settings.js";
import { type ApprovalData, describeVerdict, type Verdict } from "./approval-data.js";
import type { Rules } from "./rules.js";

export const DEFAULT_TIMEOUT_SECONDS = 300;
/** More characters than any chat shows. */
const MAX_STORED_MARKUP = 20_000;

export interface Question {
  readonly spans: readonly Span[];
  readonly rules: Rules;
  readonly timeoutSeconds: number;
}

export type Ask = (question: Question, context: ExecutionContext) => Promise<Verdict>;

/** What a step or a check of this name asks. */
export function renderQuestion(name: string, template: string, context: ExecutionContext): Span[] {
  const spans = renderMessage(template, context);
  return toPlainText(spans).trim() === "" ? [{ text: `Approve "${name}"?` }] : spans;
}

/** Opens an approval and waits for its verdict. A rejection is reported as a veto, and a timeout is thrown. */
export function createAsk(settings: HumanSettings, messenger: Messenger): Ask {
  return async ({ spans, rules, timeoutSeconds }, context) => {
    const route = messenger.routes.choose(context.stage, context.team);
    const { approvers, required_approvals } = rules;
    const data: ApprovalData = {
      ...(approvers && { approvers: [...new Set(approvers)] }),
      required_approvals: required_approvals ?? 1,
      needs_user: approvers !== undefined || required_approvals !== undefined,
      votes: [],
      ...(route && { route }),
      ...(route && hasMarkup(spans) && { spans: cut(spans, MAX_STORED_MARKUP) }),
    };
    const outcome = await context.waitFor("approval", {
      kind: "approval",
      message: toPlainText(spans).trim(),
      data,
      timeoutSeconds,
      announce: route && ((wait) => messenger.announce(wait, context)),
    });
    if (outcome.status === "expired") return afterTimeout(settings, timeoutSeconds, context);
    const verdict = outcome.value as Verdict;
    if (verdict.decision !== "approved") context.report({ veto: describeVerdict(verdict) });
    return verdict;
  };
}

/** A rejection closes the wait at once, so one that has expired had none. */
function afterTimeout(settings: HumanSettings, seconds: number, context: ExecutionContext): Verdict {
  const onlyTesting = [context, ...context.ancestors].every(({ stage }) => stage === "testing");
  if (!onlyTesting || settings.human_approval?.testing_timeout !== "approve") {
    throw new StepgateError(
      `The approval timed out after ${seconds} s with no decision. If people need longer, raise timeout_seconds.`,
      { code: "timeout", kind: "retryable" },
    );
  }
  const comment = `Nobody decided in ${seconds} s, and human_approval.testing_timeout is "approve".`;
  context.logger.warn(`Taken as approved. ${comment}`);
  return { decision: "approved", decided_by: "testing_timeout", comment, votes: [] };
}
