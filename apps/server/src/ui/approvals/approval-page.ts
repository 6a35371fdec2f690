import { html } from "hono/html";
import { pausesOver } from "../../runs/pauses.js";
import { link, notice, type Tone, time } from "../parts/elements.js";
import { heading, page } from "../parts/layout.js";
import { runTitle, severityTag, testingTag } from "../parts/run-list.js";
import { notFound, type Visit } from "../visit.js";
import { type Approval, asApproval } from "./approval.js";
import { approvalCard, isOpen, stateOf } from "./card.js";
import type { FormOptions } from "./decision-form.js";
import { levelsOf } from "./levels.js";
import { countedNotice } from "./own-vote.js";

/** Why an answer was not counted, and what was typed with it. */
export interface Refusal extends FormOptions {
  readonly status: 403 | 409 | 422;
  readonly message: string;
  readonly tone?: Tone;
}

export async function findApproval({ engine }: Visit, token: string): Promise<Approval> {
  const wait = await engine.getWait(token);
  return (wait && asApproval(wait)) ?? notFound("There is no such approval. Check that the link was copied whole.");
}

export async function approvalPage(visit: Visit, wait: Approval, refusal?: Refusal): Promise<Response> {
  const { engine, caller, links } = visit;
  const levels = await levelsOf(engine, wait);
  const run = levels[0]?.run;
  const title = run ? runTitle(run) : wait.pipeline_name;
  // A step that is still going after its approval has expired may ask again.
  const mayAskAgain =
    stateOf(wait).title === "Expired" && ["running", "waiting"].includes(levels[0]?.record?.status ?? "");
  const open = mayAskAgain ? await engine.listWaits({ run_id: wait.run_id, approvals: true }) : [];
  const hasAskedAgain = open.some(
    (other) => other.run_id === wait.run_id && other.step === wait.step && other.created_at > wait.created_at,
  );
  const body = [
    heading(
      title,
      undefined,
      html`${run && severityTag(run)}${testingTag(wait)}<span>Asked ${time(wait.created_at)}</span>`,
      caller && html`<a class="button" href="${links.run(wait.run_id)}">Open the run</a>`,
    ),
    refusal ? notice(refusal.tone ?? "bad", refusal.message) : countedNotice(visit, wait),
    hasAskedAgain &&
      notice(
        "wait",
        html`This approval expired, and its step has asked again. ${link(links.run(wait.run_id), "Answer on the run's page")}`,
      ),
    approvalCard(visit, wait, levels, refusal ?? {}),
  ];
  // An update would take a refusal's message away.
  const live = (isOpen(wait) || mayAskAgain) && !refusal ? "poll" : undefined;
  return page(visit, {
    title: `${stateOf(wait).title}: ${title}`,
    section: "Approvals",
    status: refusal?.status,
    live,
    publicPauses: run && !caller ? await pausesOver(engine, run, await engine.listPauses()) : [],
    body,
  });
}
