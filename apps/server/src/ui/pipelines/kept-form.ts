import { html } from "hono/html";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { notice } from "../parts/elements.js";
import { controlName } from "../parts/fields.js";
import { page } from "../parts/layout.js";
import { param, type Visit } from "../visit.js";

const HIDDEN = ["once", "version"];

/**
 * A Run now that could not start, as it was posted, to be sent again. It draws only on the request, so it needs no
 * database and tells someone who is signed out nothing. Signing in takes another tab, since it may leave this site.
 */
export async function keptForm(visit: Visit, status: ContentfulStatusCode, cause: string): Promise<Response> {
  const { http, links, caller } = visit;
  const name = param(visit, "name");
  const controls = [...new URLSearchParams(await http.req.text())].map(([key, value]) => {
    if (HIDDEN.includes(key) || value === "") return html`<input type="hidden" name="${key}" value="${value}">`;
    const rows = Math.min(6, value.split("\n").length);
    return html`<label>${key.replace(controlName(""), "")} <textarea name="${key}" rows="${rows}" autocapitalize="off">${value}</textarea></label>`;
  });
  const signIn = links.to(["sign-in"], { next: links.pipeline(name) });
  const body = html`<form class="card narrow stack" method="post" action="${links.to(["pipelines", name, "run"])}">
    <h1>Run ${name}</h1>
    ${notice("bad", `${cause} What you typed is kept below.`)}
    ${!caller && html`<p>No run was started. <a href="${signIn}" target="_blank">Sign in in a new tab</a>, and then come back and start it.</p>`}
    ${controls}
    <button class="primary">Start the run</button>
  </form>`;
  return page(visit, { title: `Run ${name}`, section: "Pipelines", status, body });
}
