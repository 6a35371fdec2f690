import { type RunContext, type StepDescription, StepgateError } from "@stepgate/core";
import { compileCondition, isTemplateError } from "@stepgate/core/template";
import { z } from "zod";
import { type HttpReply, toRawResponse } from "./reply.js";
import { responseToJudge } from "./response.js";

export const expectSchema = z
  .string()
  .trim()
  .min(1)
  .superRefine((source, check) => {
    try {
      if (source === "" || compileCondition(source).references.some(({ path }) => path[0] === "response")) return;
      const message =
        '"expect" is a condition, and this one does not read the reply. Write one such as: response.status_code == 200';
      check.addIssue({ code: "custom", message });
    } catch (error) {
      if (!isTemplateError(error)) throw error;
      check.addIssue({ code: "custom", message: `Condition error: ${error.message}` });
    }
  });

export const EXPECT_TEMPLATE: NonNullable<StepDescription["templates"]>[number] = {
  path: ["expect"],
  condition: true,
  variables: ["response"],
};

/** Throws unless the condition holds. A later reply may meet it, or have a field that this one lacks. */
export function requireExpected(condition: string, reply: HttpReply, context: RunContext): void {
  const failure = (problem: string, isRetryable: boolean): StepgateError =>
    new StepgateError(`${reply.target} answered ${reply.status}, but "expect" ${problem}`, {
      code: isRetryable ? "unexpected_reply" : "bad_condition",
      kind: isRetryable ? "retryable" : "permanent",
      rawResponse: toRawResponse(reply),
    });
  let holds: unknown;
  try {
    const variables = { response: responseToJudge(reply) };
    holds = context.renderValue(condition, { condition: true, mask: false, variables });
  } catch (error) {
    if (!isTemplateError(error)) throw error;
    throw failure(`cannot be evaluated. ${error.message}`, error.code === "undefined");
  }
  if (holds !== true) throw failure(`is false: ${condition}`, true);
}
