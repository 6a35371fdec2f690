import { html } from "hono/html";
import { notice } from "../parts/elements.js";
import { page } from "../parts/layout.js";
import type { Visit } from "../visit.js";

/** An answer that was not counted because its sender had been signed out. */
export interface Draft {
  /** The approval's token. */
  readonly approval: string;
  readonly comment: string;
}

export function signInPage(visit: Visit, next: string, problem?: string, draft?: Draft): Promise<Response> {
  const hasUsers = visit.engine.settings.auth.users.some(({ token }) => token);
  const body = html`<form class="card narrow stack" id="sign-in" method="post" action="${visit.links.to(["sign-in"])}">
    <h1>Sign in</h1>
    ${problem && notice("bad", problem)}
    ${!hasUsers && notice("wait", "No user has a token yet. Add one under auth.users in the config, and restart.")}
    <input type="hidden" name="next" value="${next}">
    ${draft && html`<input type="hidden" name="approval" value="${draft.approval}">`}
    ${draft?.comment && html`<label>Comment, kept for your answer <textarea name="comment" rows="2">${draft.comment}</textarea></label>`}
    <label>Your token <input type="password" name="token" autocomplete="current-password" required autofocus></label>
    <button class="primary">Sign in</button>
    <p class="quiet small">Whoever runs this server sets your token under <code>auth.users</code>.</p>
  </form>`;
  return page(visit, { title: "Sign in", status: problem ? 401 : 200, body });
}
