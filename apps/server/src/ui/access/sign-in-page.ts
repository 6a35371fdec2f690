import { html } from "hono/html";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { Links } from "../links.js";
import { type Html, notice } from "../parts/elements.js";
import { page } from "../parts/layout.js";
import type { Visit } from "../visit.js";

/** An answer that was not counted because its sender had been signed out. */
export interface Draft {
  /** The approval's token. */
  readonly approval: string;
  readonly comment: string;
}

export function signInPage(
  visit: Visit,
  next: string,
  problem?: string,
  draft?: Draft,
  status: ContentfulStatusCode = problem ? 401 : 200,
): Promise<Response> {
  const { tokens, oidc, proxy } = visit.server.accessRules();
  const takesTokens = tokens.knowsUser || !(oidc || proxy);
  const commentLabel = oidc
    ? "Your comment. Copy it first, if you use single sign-on"
    : "Comment, kept for your answer";
  // The provider leads back to the public address, so the attempt's cookie has to be set there.
  const links = oidc?.publicUrl === undefined ? visit.links : new Links(oidc.publicUrl.replace(/\/+$/, ""));
  const body = html`<form class="card narrow stack" id="sign-in" method="post" action="${visit.links.to(["sign-in"])}">
    <h1>Sign in</h1>
    ${problem && notice("bad", problem)}
    ${takesTokens && !tokens.knowsUser && notice("wait", "No user has a token yet. Add one under auth.users in the config, and reload it.")}
    ${proxy && !problem && notice("idle", "This server expects its proxy to sign you in. Open it through the proxy.")}
    <input type="hidden" name="next" value="${next}">
    ${draft && html`<input type="hidden" name="approval" value="${draft.approval}">`}
    ${draft?.comment && html`<label>${commentLabel} <textarea name="comment" rows="2">${draft.comment}</textarea></label>`}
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
