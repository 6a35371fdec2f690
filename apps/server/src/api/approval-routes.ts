import type { JsonObject, Wait } from "@stepgate/core";
import { approvalTerms, proposedChoice } from "@stepgate/core/host";
import { z } from "zod";
import { hasRole } from "../access/roles.js";
import { choiceErrors } from "../runs/decide.js";
import type { Decision } from "../server-context.js";
import { HttpError } from "./http-error.js";
import { type ApiContext, type Route, route } from "./route.js";

const REFUSALS = { unknown: 404, closed: 409, refused: 403 } as const;

const rejection = z.object({ comment: z.string().max(2000).nullish() });
const approval = rejection.extend({
  option: z.string().nullish().describe("One of the approval's options"),
  values: z.record(z.string(), z.unknown()).nullish().describe("Values for its fields, by name"),
});

export function approvalRoutes(context: ApiContext): Route[] {
  return [
    route({
      method: "GET",
      path: "/approvals",
      access: "viewer",
      summary: "List the open approvals, the oldest first. A viewer gets no tokens",
      query: z.object({ run_id: z.string().optional().describe("Only those of this run and its children") }),
      replies: { 200: "{approvals}" },
      async handle({ query, caller }) {
        const waits = await context.engine.listWaits({ ...query, approvals: true });
        return { approvals: waits.map((wait) => toApproval(wait, hasRole(caller, "approver"))) };
      },
    }),
    decisionRoute(context, "approve"),
    decisionRoute(context, "reject"),
  ];
}

function decisionRoute(context: ApiContext, decision: Decision["decision"]): Route {
  const body: z.ZodType<z.output<typeof approval>> = (decision === "approve" ? approval : rejection).prefault({});
  return route({
    method: "POST",
    path: `/approvals/{token}/${decision}`,
    access: "approver",
    summary: decision === "approve" ? "Approve" : "Reject",
    body,
    replies: {
      200: "{status, message, run_id, step}. The status is pending while more approvals are needed",
      404: "No such approval",
      409: "It was already decided, expired or was withdrawn",
      422: "The body, or the option or a value in it, is missing or wrong. The approval stays open",
    },
    async handle({ param, body: { comment, option, values }, caller }) {
      const answer = {
        decision,
        comment: comment ?? undefined,
        option: option ?? undefined,
        values: (values ?? undefined) as JsonObject | undefined,
      };
      const result = await context.decide(param("token"), answer, caller, "api");
      const { outcome, message } = result;
      if (choiceErrors(context.engine, result, answer)) throw new HttpError(422, message);
      if (outcome !== "settled" && outcome !== "kept") throw new HttpError(REFUSALS[outcome], message);
      const status = outcome === "kept" ? "pending" : decision === "approve" ? "approved" : "rejected";
      return { status, message, run_id: result.wait.run_id, step: result.wait.step };
    },
  });
}

/** Without `data` and `receipt`, which are the executor's own. */
function toApproval(wait: Wait, showToken: boolean): object {
  const { token, run_id, pipeline_name, step, executor, team, stage, message, created_at, expires_at } = wait;
  const terms = approvalTerms(wait);
  const choices = terms &&
    (terms.options ?? terms.fields) && {
      options: terms.options,
      fields: terms.fields,
      proposed: proposedChoice(terms),
    };
  const shown = { run_id, pipeline_name, step, executor, team, stage, message, created_at, expires_at, ...choices };
  return showToken ? { token, ...shown } : shown;
}
