import { html } from "hono/html";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { Links } from "../links.js";
import { type Html, notice } from "../parts/elements.js";
import { page } from "../parts/layout.js";
import type { Visit } from "../visit.js";

export function signInPage(
  visit: Visit,
  next: string,
  problem?: string,
  status: ContentfulStatusCode = problem ? 401 : 200,
): Promise<Response> {
  const { tokens, oidc, proxy } = visit.server.accessRules();
  const takesTokens = tokens.knowsUser || !(oidc || proxy);
  // The provider leads back to the public address, so the attempt's cookie has to be set there.
  const links = oidc?.publicUrl === undefined ? visit.links : new Links(oidc.publicUrl.replace(/\/+$/, ""));
  const body = html`<form class="card narrow stack" id="sign-in" method="post" action="${visit.links.to(["sign-in"])}">
    <h1>Sign in</h1>
    ${problem && notice("bad", problem)}
    ${takesTokens && !tokens.knowsUser && notice("wait", "No user has a token yet. Add one under auth.users in the config, and reload it.")}
    ${proxy && !problem && notice("idle", "This server expects its proxy to sign you in. Open it through the proxy.")}
    <input type="hidden" name="next" value="${next}">
    ${oidc && html`<a class="button primary" href="${links.to(["sign-in", "oidc"], { next })}" autofocus>Continue with single sign-on</a>`}
    ${takesTokens && tokenFields(oidc === undefined)}
  </form>`;
  return page(visit, { title: "Sign in", status, body });
}

/** Where to go after signing in, which is always one of these pages. */
export function destination({ links }: Visit, given: string | undefined): string {
  return links.local(given, links.to(["runs"]));
}

function tokenFields(isOnlyWay: boolean): Html {
  return html`<label>${isOnlyWay ? "Your token" : "Or use your token"} <input type="password" name="token" autocomplete="current-password" required${isOnlyWay ? " autofocus" : ""}></label>
    <button class="${isOnlyWay ? "primary" : ""}">Sign in</button>
    <p class="quiet small">Whoever runs this server sets your token under <code>auth.users</code>.</p>`;
}
