import { html } from "hono/html";
import { notice } from "../parts/elements.js";
import { page } from "../parts/layout.js";
import { type PageRoute, query, readForm, type Visit } from "../visit.js";
import { endSession, startSession } from "./session.js";

export const signInRoutes: readonly PageRoute[] = [
  { method: "GET", path: "/sign-in", access: "anyone", handle: showSignIn },
  { method: "POST", path: "/sign-in", access: "anyone", handle: signIn },
  { method: "POST", path: "/sign-out", access: "viewer", handle: signOut },
];

function showSignIn(visit: Visit): Response | Promise<Response> {
  const next = destination(visit, query(visit, "next"));
  return visit.caller ? visit.http.redirect(next, 303) : signInPage(visit, next);
}

async function signIn(visit: Visit): Promise<Response> {
  const form = await readForm(visit);
  const next = destination(visit, form("next"));
  if (startSession(visit, form("token"))) return visit.http.redirect(next, 303);
  return signInPage(visit, next, "That is not a user's token. A team's token can only post events.");
}

function signOut(visit: Visit): Response {
  endSession(visit);
  return visit.http.redirect(visit.links.to(["sign-in"]), 303);
}

function destination({ links }: Visit, given: string | undefined): string {
  return links.local(given, links.to(["runs"]));
}

function signInPage(visit: Visit, next: string, problem?: string): Promise<Response> {
  const hasUsers = visit.engine.settings.auth.users.some(({ token }) => token);
  const body = html`<form class="card narrow stack" method="post" action="${visit.links.to(["sign-in"])}">
    <h1>Sign in</h1>
    ${problem && notice("bad", problem)}
    ${!hasUsers && notice("wait", "No user has a token yet. Add one under auth.users in the config, and restart.")}
    <input type="hidden" name="next" value="${next}">
    <label>Your token <input type="password" name="token" autocomplete="current-password" required autofocus></label>
    <button class="primary">Sign in</button>
    <p class="quiet small">Whoever runs this server sets your token under <code>auth.users</code>.</p>
  </form>`;
  return page(visit, { title: "Sign in", status: problem ? 401 : 200, body });
}
