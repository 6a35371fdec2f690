import { html } from "hono/html";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { readForm, type Visit } from "../visit.js";
import { facts, link, notice } from "./elements.js";
import { controlName } from "./fields.js";
import { page } from "./layout.js";

const HIDDEN = ["once", "version", "back", "remove"];
/** What the form is about, or what was picked in it. These are shown, and cannot be edited. */
const FIXED: ReadonlyMap<string, string> = new Map([
  ["pipeline_name", "Pipeline"],
  ["seconds", "Seconds"],
  ["step", "Step"],
  ["from_step", "From the step"],
  ["outcome", "Mark"],
  ["option", "Option"],
]);

/**
 * A form that was not acted on, as it was posted, to be sent again. It draws only on the request, so it needs no
 * database and tells someone who is signed out nothing. Signing in takes another tab, since it may leave this site.
 */
export async function keptForm(
  visit: Visit,
  act: string,
  status: ContentfulStatusCode,
  cause: string,
): Promise<Response> {
  const { http, links, caller } = visit;
  const form = await readForm(visit);
  const posted = [...new URLSearchParams(await http.req.text())].filter(([key]) => key !== "user");
  const controls = posted.map(([key, value]) => {
    if (HIDDEN.includes(key) || FIXED.has(key) || value === "")
      return html`<input type="hidden" name="${key}" value="${value}">`;
    const rows = Math.min(6, value.split("\n").length + 1);
    const label = key.startsWith(controlName(""))
      ? key.replace(controlName(""), "")
      : key.charAt(0).toUpperCase() + key.slice(1);
    return html`<label>${label} <textarea name="${key}" rows="${rows}" autocapitalize="off">${value}</textarea></label>`;
  });
  const { pathname } = new URL(http.req.url);
  const origin = links.local(form("back") || pathname.replace(/\/[^/]*$/, ""), links.to(["runs"]));
  const signIn = links.to(["sign-in"], { next: origin });
  const words = form("remove") ? "Remove my mark" : act;
  const body = html`<form class="card narrow stack" method="post" action="${pathname}">
    <h1>${words}</h1>
    ${notice("bad", `${cause} Your form is kept below.`)}
    ${!caller && html`<p>Nothing was changed. <a href="${signIn}" target="_blank">Sign in in a new tab</a>, and then come back and send it.</p>`}
    <input type="hidden" name="user" value="${caller ? caller.name : form("user")}">
    ${facts([...FIXED].map(([key, label]) => [label, form(key)]))}
    ${controls}
    <button class="primary">${words}</button>
    <p class="small">${link(origin, "Go back without sending it")}</p>
  </form>`;
  return page(visit, { title: words, status, body });
}

export function signedOutForm(visit: Visit, act: string): Promise<Response> {
  const how = visit.server.accessRules().proxy ? ": the proxy did not say who you are" : "";
  return keptForm(visit, act, 401, `You are no longer signed in${how}.`);
}
