import { once } from "node:events";
import middie from "@fastify/middie";
import express from "express";
import fastify from "fastify";
import { describe, expect, onTestFinished, test } from "vitest";
import { ASK, AUTH, collectEvents, open, PATIENCE, pipeline } from "./support/harness.js";
import { SIGNED, SOURCES, sign, sourceTypes } from "./support/signed-source.js";
import { chromiumProgram, openPage, press, shows } from "./ui/support/browser.js";

const GLOBALS = [Request, Response];
const FORM = { "content-type": "application/x-www-form-urlencoded" };
const GENERIC = "/webhook?source=generic";
const BODY = '{ "title":  "Build failed" }';
const LONG_ID = '{"data": {"orders": [{"id": 8202522731445525543}]}}';
const keep = { verify: (request, _response, rawBody) => Object.assign(request, { rawBody }) };

async function listening(app) {
  const http = app.listen(0, "127.0.0.1");
  await once(http, "listening");
  onTestFinished(() => void http.close().closeAllConnections());
  return `http://127.0.0.1:${http.address().port}`;
}

async function inFastify(mount) {
  const app = fastify({ forceCloseConnections: true });
  await mount(app);
  onTestFinished(() => app.close());
  return app.listen({ host: "127.0.0.1", port: 0 });
}

const behind =
  (...parsers) =>
  (server) =>
    listening(express().use(parsers).use("/ops", server.node));

const HOSTS = {
  Express: behind(express.json(), express.urlencoded({ extended: true })),
  "Express that keeps the bytes": behind(express.json(keep), express.urlencoded(keep)),
  "Express with a raw parser": behind(express.raw({ type: "*/*" })),
  "Express with its parsers last": (server) => listening(express().use("/ops", server.node).use(express.json())),
  Fastify: (server) =>
    inFastify(async (app) => {
      await app.register(middie);
      app.use("/ops", server.node);
    }),
};

async function mount(host, { limits, auth = AUTH, basePath } = {}) {
  const pipelines = [pipeline("p", [ASK, { name: "act" }], { trigger: { match: {} } })];
  const site = await open({ config: { auth, sources: SOURCES, limits }, sourceTypes, pipelines, basePath });
  const origin = await host(site.server);
  const send = (path, { headers, ...init } = {}) =>
    fetch(`${origin}/ops${path}`, {
      redirect: "manual",
      duplex: "half",
      ...init,
      headers: { authorization: "Bearer admin-secret", "content-type": "application/json", ...headers },
    });
  async function post(path, body, headers) {
    const response = await send(path, { method: "POST", body, headers });
    return { code: response.status, ...(await response.json()) };
  }
  const eventOf = async ({ run_id }) => (await site.engine.getRun(run_id)).normalised_context;
  return { engine: site.engine, logged: site.logged, origin, ui: `${origin}/ops/ui`, send, post, eventOf };
}

const chunked = (text) => new Blob([text]).stream();

describe.each(["Express", "Fastify"])("under a prefix in %s", (name) => {
  test("the API takes an event and an approval, and streams the run", async () => {
    const { send, post, engine } = await mount(HOSTS[name]);
    const { run_id } = await post(GENERIC, '{"summary": "Dépôt + 100%"}');
    const events = await send(`/runs/${run_id}/events`);
    expect(events.headers.get("cache-control")).toBe("no-store, no-transform");
    const stream = collectEvents(events);
    await expect.poll(() => stream.events().some(({ data }) => data.status === "waiting"), PATIENCE).toBe(true);
    const { approvals } = await (await send("/approvals")).json();
    expect(await post(`/approvals/${approvals[0].token}/approve`)).toMatchObject({ status: "approved" });
    await stream.done;
    expect(stream.events().at(-1)).toMatchObject({ event: "end", data: { status: "completed" } });
    expect((await engine.getRun(run_id)).normalised_context.summary).toBe("Dépôt + 100%");
    expect((await post("/pipelines/p/run", chunked(""))).code).toBe(202);
    expect((await (await send("/openapi.json")).json()).servers).toEqual([{ url: "/ops" }]);
    for (const home of ["", "/", "?a=/", "/ui", "/ui/"])
      expect((await send(home)).headers.get("location")).toMatch(/^\/ops\/ui\/(runs|sign-in)/);
    expect([Request, Response]).toEqual(GLOBALS);
  });

  test.skipIf(!chromiumProgram)("a browser signs in, starts a run, and sees it end", async () => {
    const site = await mount(HOSTS[name]);
    const page = await openPage(site);
    const failures = [];
    page.on("response", (response) => response.status() >= 400 && failures.push(response.url()));
    await page.goto(`${site.ui}/pipelines/p`);
    await page.getByLabel("Your token").fill("admin-secret");
    await press(page, "Sign in");
    await page.getByText("Run now…").click();
    await page.getByLabel("Summary").fill("A & B + é");
    await page.getByLabel("Data").fill('{"id": 8202522731445525543}');
    await press(page, "Start the run");
    await shows(page.locator("h1"), "A & B + é");
    await shows(page.locator("main"), "Approval needed");
    const [{ token, run_id }] = await site.engine.listWaits();
    await site.post(`/approvals/${token}/approve`);
    await shows(page.locator("main"), "Completed");
    expect((await site.eventOf({ run_id })).metadata).toEqual({ id: "8202522731445525543" });
    expect([await page.context().cookies(), failures]).toMatchObject([[{ path: "/ops/ui" }], []]);
  });

  test("the body's limits hold, however it is framed", async () => {
    const { post, engine } = await mount(HOSTS[name], { limits: { body_bytes: 20_000 } });
    const large = JSON.stringify({ summary: "x".repeat(30_000) });
    for (const body of [large, chunked(large)]) expect((await post(GENERIC, body)).code).toBe(413);
    expect((await post(GENERIC, `${"[".repeat(9000)}${"]".repeat(9000)}`)).code).toBe(422);
    expect(await engine.listRuns()).toEqual([]);
  });

  test("with no tokens, another site's page is still kept out", async () => {
    const { post } = await mount(HOSTS[name], { auth: {} });
    expect((await post(GENERIC, "{}", { origin: "https://other.example" })).code).toBe(403);
    expect((await post(GENERIC, "{}")).code).toBe(202);
  });
});

test.each(Object.keys(HOSTS).slice(1))("in %s, signatures, long ids and curl's JSON work", async (name) => {
  const { post, eventOf } = await mount(HOSTS[name]);
  expect((await post(SIGNED, BODY, sign(BODY, "other"))).code).toBe(401);
  expect(await post(SIGNED, BODY, sign(BODY))).toMatchObject({ status: "accepted" });
  expect(await post(SIGNED, chunked(BODY), sign(BODY))).toMatchObject({ status: "deduplicated" });
  expect((await eventOf(await post(GENERIC, LONG_ID))).metadata).toEqual({ orders: [{ id: "8202522731445525543" }] });
  expect(await post(GENERIC, '{"summary": "a+b"}', FORM)).toMatchObject({ summary: "a+b" });
});

describe("behind a parser that keeps no bytes", () => {
  // Even one that would serialise to the same bytes, or it would work for some events and not for others.
  const compact = '{"title":"Build failed"}';

  test.each([
    ["a signed request", SIGNED, compact, sign(compact), 503, "signature cannot be checked"],
    ["a long id", GENERIC, LONG_ID, {}, 422, '"data.orders.0.id"'],
    ["an infinite number", "/pipelines/p/run", '{"data": {"id": 12e4567}}', {}, 422, '"data.id"'],
    ["JSON that was called a form", GENERIC, '{"summary": "a+b=c"}', FORM, 415, "application/json"],
    ["a nested form", GENERIC, "labels[a]=b", FORM, 415, "not a plain one"],
  ])("%s is refused with the fix", async (_, path, body, headers, code, cause) => {
    const { post, engine, logged } = await mount(HOSTS.Express);
    const reply = await post(path, body, headers);
    expect(reply).toEqual({ code, detail: expect.stringContaining(cause) });
    expect(reply.detail).toMatch(/before any body parser.*rawBody/);
    expect(await engine.listRuns()).toEqual([]);
    if (path === SIGNED) expect(logged).toContainEqual(expect.stringContaining("rawBody"));
  });

  test("a text is taken whole, and a JSON string is not parsed twice", async () => {
    const { post } = await mount(behind(express.json({ strict: false }), express.text()));
    expect((await post(SIGNED, BODY, { ...sign(BODY), "content-type": "text/plain" })).code).toBe(202);
    expect((await post(GENERIC, JSON.stringify('{"summary": "a"}'))).code).toBe(503);
  });
});

test("Fastify needs no plugin if the server is given its prefix", async () => {
  const host = (server) =>
    inFastify((app) => {
      const onRequest = (request, reply) => server.node(request.raw, reply.hijack().raw);
      app.all("/ops/*", { onRequest }, () => {});
    });
  const { post } = await mount(host, { basePath: "/ops" });
  expect(await post(SIGNED, BODY, sign(BODY))).toMatchObject({ status: "accepted" });
});

test("the prefix is that of each request, through nested routers, and only a plain one reaches a link", async () => {
  const host = (server) => listening(express().use("/:team", express.Router().use("/ops", server.node)));
  const { origin } = await mount(host);
  const home = (team) => fetch(`${origin}/${team}/ops`, { redirect: "manual" });
  for (const team of ["a", "b"]) expect((await home(team)).headers.get("location")).toBe(`/${team}/ops/ui/runs`);
  expect((await home("a;Domain=example")).status).toBe(404);
});

test("a basePath that is also the mount's is not doubled", async () => {
  const { send } = await mount(HOSTS.Express, { basePath: "/ops" });
  expect((await send("")).headers.get("location")).toBe("/ops/ui/runs");
});
