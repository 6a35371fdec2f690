import type { AuditEntry } from "@stepgate/engine";
import { html } from "hono/html";
import { hasRole } from "../../access/roles.js";
import { actorName } from "../parts/actor.js";
import { card, type Html, link, time } from "../parts/elements.js";
import { asText, shorten } from "../parts/format.js";
import type { RunView } from "./run-view.js";

/** Answers and feedback are left out, since they show at their steps. */
const ACTIONS = ["start", "resume", "cancel", "rerun"] as const;
const MAX_OF_EACH = 10;

/** The oldest first. */
export async function readHistory({ visit, run }: RunView): Promise<AuditEntry[]> {
  const lists = ACTIONS.map((action) => visit.engine.listAudit({ run_id: run.id, action, limit: MAX_OF_EACH }));
  return (await Promise.all(lists)).flat().sort((a, b) => Date.parse(a.at) - Date.parse(b.at));
}

export function historyCard({ visit: { links, caller }, run }: RunView, entries: readonly AuditEntry[]): Html {
  const item = (did: string, actor: string | null, at: string, via?: string): Html =>
    html`<li>${did}${actor !== null && html` by <b>${actorName(actor)}</b>`}
      <p class="quiet small">${time(at, "clock")}${via && `, via ${shorten(via, 40)}`}</p></li>`;
  // The log has its own retention, so the start is the run's own record of it.
  const via = entries.find(({ action }) => action === "start")?.via;
  const later = entries.filter(({ action }) => action !== "start");
  return card("History", [
    html`<ol class="list small">
      ${item("Started", run.started_by, run.triggered_at, via)}
      ${later.map((entry) => item(deedOf(entry), entry.actor, entry.at, entry.via))}
    </ol>`,
    hasRole(caller, "admin") &&
      html`<p class="small">${link(links.to(["audit"], { run_id: run.id }), "This run in the audit log")}</p>`,
  ]);
}

function deedOf({ action, detail }: AuditEntry): string {
  if (action === "rerun") return `Rerun from ${asText(detail.from_step)}`;
  return action === "resume" ? "Resumed" : detail.force ? "Cancelled with force" : "Cancelled";
}
