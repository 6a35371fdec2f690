import { revokeAutonomy } from "@stepgate/reports";
import { actorOf } from "../parts/actor.js";
import { type PageRoute, param, readForm, type Visit } from "../visit.js";

const PATH = "/pipelines/:name/revoke-autonomy";

export const autonomyRoutes: readonly PageRoute[] = [
  { method: "POST", path: PATH, access: "approver", act: "Revoke autonomy", handle: revoke },
  // A form that was refused leaves the browser at this address.
  { method: "GET", path: PATH, access: "viewer", handle: (visit) => goToCard(visit) },
];

/** An old page may revoke too, since stopping is the safe direction. */
async function revoke(visit: Visit): Promise<Response> {
  const form = await readForm(visit);
  const options = { step: form("step") || undefined, reason: form("reason"), ...actorOf(visit) };
  const { revoked } = await revokeAutonomy(visit.engine, param(visit, "name"), options);
  return goToCard(visit, revoked.length === 0 ? "nothing" : undefined);
}

function goToCard(visit: Visit, revoked?: string): Response {
  return visit.http.redirect(visit.links.to(["pipelines", param(visit, "name")], { revoked }), 303);
}
