import { afterEach, describe, expect, test, vi } from "vitest";
import type { ServerContext } from "../../src/server-context.js";
import { createPages } from "../../src/ui/pages.js";
import { AUTH, startSite, TOKENS, wordsOf } from "./support/site.js";

const CALLERS = ["nobody", "team", "auditor", "on-call", "operator"] as const;

/** The first of the callers whom each route lets in. On the approval's routes, the link is the credential. */
const LEAST: Record<string, (typeof CALLERS)[number]> = {
  "GET /assets/pages.css": "nobody",
  "GET /assets/pages.js": "nobody",
  "GET /assets/icon.svg": "nobody",
  "GET /sign-in": "nobody",
  "POST /sign-in": "nobody",
  "GET /sign-in/oidc": "nobody",
  "GET /sign-in/oidc/callback": "nobody",
  "GET /approvals/:token": "nobody",
  "GET /approvals/:token/approve": "nobody",
  "GET /approvals/:token/reject": "nobody",
  "POST /approvals/:token/approve": "nobody",
  "POST /approvals/:token/reject": "nobody",
  "GET /": "auditor",
  "GET /*": "auditor",
  "POST /sign-out": "auditor",
  "GET /runs": "auditor",
  "GET /runs/:id": "auditor",
  "GET /runs/:id/live": "auditor",
  "GET /runs/:id/step": "auditor",
  "GET /runs/:id/text": "auditor",
  "GET /approvals": "auditor",
  "GET /pipelines": "auditor",
  "GET /pipelines/:name": "auditor",
  "GET /pipelines/:name/run": "auditor",
  "GET /reload": "auditor",
  "GET /events": "auditor",
  "GET /insights": "auditor",
  "GET /agents": "auditor",
  "GET /agents/:executor/:name": "auditor",
  "POST /runs/:id/feedback": "on-call",
  "GET /pipelines/:name/revoke-autonomy": "auditor",
  "POST /pipelines/:name/revoke-autonomy": "on-call",
  "GET /pipelines/:name/replay": "auditor",
  "GET /replays/:id": "auditor",
  "POST /pipelines/:name/replay": "operator",
  "GET /audit": "operator",
  "POST /runs/:id/cancel": "operator",
  "POST /runs/:id/force-cancel": "operator",
  "POST /runs/:id/give-up": "operator",
  "POST /pause": "operator",
  "POST /unpause": "operator",
  "POST /runs/:id/resume": "operator",
  "POST /runs/:id/rerun": "operator",
  "POST /pipelines/:name/run": "operator",
  "POST /reload": "operator",
};

const ROUTES = createPages({} as ServerContext)
  .routes.filter(({ method }) => method !== "ALL")
  .map(({ method, path }) => `${method} ${path}`);
const FIELDS = { token: TOKENS.auditor, step: "diagnose", outcome: "correct", from_step: "diagnose" };

function pathOf(route: string, { id, token }: { id: string; token: string }): string {
  const path = route
    .replace(/^\w+ /, "")
    .replace(/^\/$/, "")
    .replace("*", "nowhere")
    .replace(":id", id)
    .replace(":token", token)
    .replace(":executor/:name", "agent/sre")
    .replace(":name", "restart-service");
  return `${path}?name=diagnose&part=prompt`;
}

afterEach(() => vi.useRealTimers());

describe("every route", () => {
  test("is in this file's table", () => {
    expect(ROUTES.toSorted()).toEqual(Object.keys(LEAST).toSorted());
  });

  test.each(CALLERS)("lets %s do what the table says, and no more", async (who) => {
    const site = await startSite({ config: { replay: { safe_agents: ["agent:sre", "agent:critic"] } } });
    const teamClient = site.client(`stepgate_session=${TOKENS.team}`, { authorization: `Bearer ${TOKENS.team}` });
    const enter = () => (who === "nobody" ? site.client() : who === "team" ? teamClient : site.signIn(who));
    for (const route of ROUTES) {
      // One of the routes ends the session.
      const client = await enter();
      const run = await site.startWaiting();
      const isPost = route.startsWith("POST");
      const reply = await (isPost ? client.post(pathOf(route, run), FIELDS) : client.get(pathOf(route, run)));
      await reply.body?.cancel();
      const isViewerDeciding = who === "auditor" && isPost && /approve|reject/.test(route);
      const isAllowed = CALLERS.indexOf(who) >= CALLERS.indexOf(LEAST[route] ?? "operator") && !isViewerDeciding;
      const isSentToSignIn = reply.headers.get("location")?.startsWith("/ops/ui/sign-in?next=");
      const outcome = isSentToSignIn || [401, 403].includes(reply.status) ? "refused" : "allowed";
      expect(`${route}: ${outcome}`).toBe(`${route}: ${isAllowed ? "allowed" : "refused"}`);
      if (isAllowed) {
        const usual = {
          "GET /*": [404],
          "POST /pipelines/:name/revoke-autonomy": [404],
          "GET /replays/:id": [404],
          "POST /runs/:id/rerun": [409],
          "POST /pause": [400],
        }[route] ?? [200, 303];
        expect(route.includes("/oidc") ? [404] : usual, route).toContain(reply.status);
      } else {
        expect((await site.engine.getWait(run.token))?.status, route).toBe("open");
        expect(await site.engine.getFeedback(run.id), route).toEqual([]);
        expect((await site.engine.listRuns({ limit: 1 }))[0]?.id, route).toBe(run.id);
      }
      expect(reply.headers.get("content-security-policy"), route).toMatch(/^default-src 'none'(?!.*unsafe)/);
      expect(reply.headers.get("referrer-policy"), route).toBe("strict-origin");
      expect(reply.headers.get("cache-control"), route).toMatch(/no-store|no-cache/);
    }
  });

  test.each([
    ["another origin", { origin: "https://elsewhere.example" }],
    ["a hidden origin", { origin: "null" }],
    ["a neighbour on the same site", { "sec-fetch-site": "same-site" }],
    ["another site", { "sec-fetch-site": "cross-site" }],
    ["nowhere", {}],
  ])("refuses a POST from %s", async (_, headers) => {
    const site = await startSite();
    const [admin, run] = [await site.signIn("operator"), await site.startWaiting()];
    for (const route of ROUTES.filter((route) => route.startsWith("POST"))) {
      const reply = await admin.post(pathOf(route, run), FIELDS, headers);
      expect([route, reply.status, reply.headers.get("set-cookie")]).toEqual([route, 403, null]);
    }
    expect((await site.engine.listRuns()).map(({ status }) => status)).toEqual(["waiting"]);
  });

  test("changes nothing on GET or HEAD", async () => {
    const site = await startSite();
    const [admin, run] = [await site.signIn("operator"), await site.startWaiting()];
    for (const route of ROUTES) {
      for (const method of ["GET", "HEAD"]) await (await admin.get(pathOf(route, run), method)).body?.cancel();
    }
    expect((await site.engine.getWait(run.token))?.data).toMatchObject({ votes: [] });
    expect((await site.engine.listRuns()).map(({ status }) => status)).toEqual(["waiting"]);
  });
});

describe("the cookie", () => {
  test("is out of scripts' reach, holds no token, and is Secure on https", async () => {
    const { client } = await startSite();
    const form = { token: ` ${TOKENS.operator}\n` };
    const plain = (await client().post("/sign-in", form)).headers.get("set-cookie");
    expect(plain).toMatch(/^stepgate_session=[^;]+; Max-Age=1209600; Path=\/ops\/ui; HttpOnly; SameSite=Lax$/);
    expect(plain).not.toContain(TOKENS.operator);
    const proxied = { origin: "https://gate.example", "x-forwarded-host": "gate.example" };
    expect((await client().post("/sign-in", form, proxied)).headers.get("set-cookie")).toContain("; Secure");
  });

  test("works for a token that was read from a file, with its newline", async () => {
    const users = AUTH.users.map((user) => ({ ...user, token: `${user.token}\n` }));
    const site = await startSite({ config: { auth: { users } } });
    const reply = await (await site.signIn("on-call")).get("/runs");
    expect(reply.status).toBe(200);
    expect(wordsOf(await reply.text())).toContain("on-call · approver");
  });

  test("ends after two weeks, and cannot be stretched", async () => {
    const site = await startSite();
    const admin = await site.signIn("operator");
    expect((await site.client(admin.cookie.replace("=", "=9")).get("/runs")).status).toBe(303);
    expect((await admin.get("/runs")).status).toBe(200);
    vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 15 * 86_400_000 });
    expect((await admin.get("/runs")).status).toBe(303);
  });

  test.each([TOKENS.team, "wrong", ""])("is not given for the token %j", async (token) => {
    const reply = await (await startSite()).client().post("/sign-in", { token });
    expect([reply.status, reply.headers.get("set-cookie")]).toEqual([401, null]);
  });
});

test("signing in leads only to these pages", async () => {
  const { client } = await startSite();
  const after = async (next: string) =>
    (await client().post("/sign-in", { token: TOKENS.auditor, next })).headers.get("location");
  expect(await after("/ops/ui/runs?status=failed")).toBe("/ops/ui/runs?status=failed");
  for (const next of [
    "https://a.example/ops/ui/x",
    "//a.example/ops/ui/x",
    "/\\a.example",
    "/ops/ui/../../x",
    "http://",
  ])
    expect(await after(next)).toBe("/ops/ui/runs");
});

test("with no auth and no prefix, everyone is an admin", async () => {
  const site = await startSite({ config: { auth: {} }, basePath: "" });
  const { id } = await site.startWaiting();
  for (const path of ["", "/", "/sign-in"])
    expect((await site.client().get(path)).headers.get("location")).toBe("/ui/runs");
  await site.client().post(`/runs/${id}/cancel`);
  expect(await site.engine.getRun(id)).toMatchObject({ status: "cancelled", reason: "Cancelled on the web page." });
});

test("a viewer never gets an approval's token, even one that an executor has logged", async () => {
  const steps = [
    { name: "ask", executor: "human" },
    { name: "talk", executor: "agent", executor_config: { hold: true } },
  ];
  const site = await startSite({ pipelines: [{ name: "leaky", steps: [{ parallel: { name: "both", steps } }] }] });
  const { id } = await site.engine.start("leaky");
  const token = await vi.waitUntil(async () => (await site.engine.listWaits())[0]?.token, 30_000);
  const talk = await vi.waitUntil(() => site.agent.held.get("both/talk") ?? site.agent.held.get("talk"), 30_000);
  // The run page cuts this one in the middle of the token.
  talk.context.logger.info(`${" ".repeat(970)}${token} and more`);
  talk.context.logger.info(`Decide at ${site.ui}/approvals/${token}`);
  const [viewer, approver] = [await site.signIn("auditor"), await site.signIn("on-call")];
  await expect.poll(() => viewer.read(`/runs/${id}`), { timeout: 30_000 }).toContain("Decide at");
  for (const path of [`/runs/${id}`, `/runs/${id}/step?name=both/talk`, "/approvals"]) {
    expect(await approver.read(path)).toContain(token);
    expect(await viewer.read(path)).not.toContain(token.slice(0, 16));
  }
  expect(await viewer.read(`/runs/${id}`)).not.toMatch(/<form[^>]*(approvals|runs)/);
});
