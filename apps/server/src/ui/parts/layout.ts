import type { Pause } from "@stepgate/engine";
import { html } from "hono/html";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { hasRole } from "../../access/roles.js";
import { assetAddress } from "../assets/routes.js";
import { fitFor, type Visit } from "../visit.js";
import { type Content, type Html, link } from "./elements.js";
import { pauseBanner } from "./pauses.js";

const SECTIONS = ["Runs", "Approvals", "Pipelines", "Insights", "Events", "Agents", "Audit"] as const;

export interface Page {
  readonly title: string;
  readonly body: Content;
  readonly section?: (typeof SECTIONS)[number];
  readonly status?: ContentfulStatusCode;
  /** How the script keeps the page up to date: `poll`, or the address of a stream that says when to look. */
  readonly live?: string;
  /** The pauses to show to someone who has not signed in. A user sees them all. */
  readonly publicPauses?: readonly Pause[];
}

export async function page(visit: Visit, content: Page): Promise<Response> {
  return visit.http.html(await fitFor(visit, await renderPage(visit, content)), content.status ?? 200);
}

async function renderPage(visit: Visit, { title, body, section, live, publicPauses = [] }: Page): Promise<string> {
  const { caller, links, engine } = visit;
  // The page that reports a failing database is drawn here too.
  const pauses = caller ? await engine.listPauses().catch(() => []) : publicPauses;
  return String(
    await html`<!doctype html>
<html lang="en">
<head>
  <meta charset="utf-8">
  <meta name="viewport" content="width=device-width, initial-scale=1">
  <meta name="color-scheme" content="light dark">
  <title>${title} · Stepgate</title>
  <link rel="icon" href="${assetAddress(links, "icon.svg")}">
  <link rel="stylesheet" href="${assetAddress(links, "pages.css")}">
  <script type="module" src="${assetAddress(links, "pages.js")}"></script>
</head>
<body>
  <a class="skip" href="#main">Skip to the content</a>
  ${header(visit, section)}
  <p class="notice warn" id="offline" role="status" hidden>Live updates have stopped, so this page may be out of date. <a href="">Reload</a></p>
  ${live && html`<noscript><p class="notice idle">This page does not update by itself without JavaScript. <a href="">Reload</a></p></noscript>`}
  <main id="main" class="stack" data-live="${live}" data-user="${caller?.name}">${pauses.map((pause) => pauseBanner(visit, pause))}${body}</main>
</body>
</html>`,
  );
}

export function errorPage(visit: Visit, status: ContentfulStatusCode, message: string): Promise<Response> {
  const { caller, links } = visit;
  const title = status === 404 ? "Not found" : status === 401 || status === 403 ? "Not allowed" : "That did not work";
  const body = html`<div class="card narrow stack">
    <h1>${title}</h1>
    <p role="alert">${message}</p>
    <p>${caller ? link(links.to(["runs"]), "Go to the runs") : link(links.to(["sign-in"]), "Sign in")}</p>
  </div>`;
  return page(visit, { title, status, body });
}

export function heading(title: string, above?: Content, below?: Content, actions?: Content): Html {
  return html`<header class="heading" id="heading">
    <div>
      ${above && html`<p class="quiet small crumbs">${above}</p>`}
      <h1>${title}</h1>
      ${below && html`<p class="row quiet">${below}</p>`}
    </div>
    ${actions && html`<div class="row actions">${actions}</div>`}
  </header>`;
}

function header({ caller, links }: Visit, current: Page["section"]): Html {
  const sections = SECTIONS.filter((name) => name !== "Audit" || hasRole(caller, "admin")).map(
    (name) =>
      html`<a href="${links.to([name.toLowerCase()])}" aria-current="${name === current ? "page" : "false"}">${name}</a>`,
  );
  const account = html`<form class="row account" method="post" action="${links.to(["sign-out"])}">
    <span class="quiet small">${caller?.name} · ${caller?.role}</span>${!caller?.byProxy && html`<button class="plain">Sign out</button>`}
  </form>`;
  return html`<header class="top"><div>
    <a class="brand" href="${links.to(["runs"])}"><img src="${assetAddress(links, "icon.svg")}" alt="" width="24" height="24">Stepgate</a>
    ${caller && html`<nav aria-label="Sections">${sections}</nav>`}
    ${caller?.name !== undefined && account}
  </div></header>`;
}
