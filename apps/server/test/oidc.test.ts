import { once } from "node:events";
import { createServer } from "node:http";
import { WebhookExecutor } from "@stepgate/executor-webhook";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { startFakeProvider } from "./support/fake-provider.js";
import { ASK, open, pipeline } from "./support/harness.js";
import { visitor } from "./support/visitor.js";

const ROLES = { staff: "viewer", "on call": "approver", platform: "admin" };
const CLIENT = { client_id: "stepgate", client_secret: "hush-hush\n", roles: ROLES };
const ANA = { email: "ana@example.com", email_verified: true, groups: ["staff", "on call", "other"] };
const OPERATOR = { name: "operator", role: "admin", token: "admin-secret", sso: false };

afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllEnvs();
});

async function start({ oidc, users = [], server, provider, ...options } = {}) {
  provider ??= await startFakeProvider();
  const auth = { users, oidc: { issuer: provider.issuer, ...CLIENT, ...oidc } };
  const site = await open({ config: { auth, server }, ...options });
  async function signIn(token, change = () => {}) {
    const browser = visitor(site.server);
    const query = provider.grant((await browser.get("/ui/sign-in/oidc")).headers.get("location"), token);
    change(query, browser);
    const reply = await browser.get(`/ui/sign-in/oidc/callback?${query}`);
    return { ...browser, status: reply.status, page: (await reply.text()).replaceAll("&quot;", '"') };
  }
  return { ...site, provider, signIn };
}

test("an answer that fails any check opens no session, and the log names the check", async () => {
  const { signIn, logged, engine } = await start();
  const past = Math.floor(Date.now() / 1000) - 600;
  for (const [token, cause] of [
    [{ claims: { nonce: "another" } }, '"nonce"'],
    [{ claims: { nonce: undefined } }, '"nonce"'],
    [{ claims: { aud: "another" } }, '"aud"'],
    [{ claims: { iss: "https://another.example" } }, '"iss"'],
    [{ claims: { iat: past - 300, exp: past } }, '"exp"'],
    [{ signature: "forged" }, "signature"],
    [{ signature: "none" }, '"alg"'],
    [{ claims: { groups: undefined }, userInfo: { sub: "2", groups: ["platform"] } }, '"sub"'],
  ]) {
    const browser = await signIn({ ...token, claims: { ...ANA, ...token.claims } });
    expect([cause, browser.status, browser.cookies.size]).toEqual([cause, 401, 0]);
    expect(logged.at(-1)).toContain(cause);
  }
  const { cookies: others } = await signIn({ claims: ANA }, (query) => query.delete("state"));
  const [[otherName, otherValue]] = others;
  for (const change of [
    (query) => query.set("state", "x".repeat(43)),
    (query) => query.set("state", "a;b"),
    (_, browser) => browser.cookies.clear(),
    (query) => query.set("error", "access_denied"),
    // A code that was given to one attempt does not finish another.
    (query, browser) => {
      browser.cookies.set(otherName, otherValue);
      query.set("state", otherName.slice(-43));
    },
  ]) {
    const browser = await signIn({ claims: ANA }, change);
    expect([browser.status, await browser.who()]).toEqual([401, undefined]);
  }
  expect(await engine.listAudit({ action: "sign_in" })).toEqual([]);
  expect(await (await signIn({ claims: ANA })).who()).toBe("ana@example.com · approver");
  expect(await engine.listAudit({ action: "sign_in" })).toMatchObject([{ actor: "ana@example.com", via: "oidc" }]);
});

test("the name and the groups may come in the token or from userinfo", async () => {
  const { signIn } = await start();
  for (const token of [
    { claims: { ...ANA, email: "Ana@Example.com", email_verified: "true" } },
    { claims: { ...ANA, groups: "on call" } },
    { claims: { ...ANA, groups: undefined }, userInfo: { groups: ["on call"] } },
    { userInfo: ANA },
  ])
    expect(await (await signIn(token)).who()).toBe("ana@example.com · approver");
  const nested = await start({ oidc: { name_claim: "sub", groups_claim: "realm_access.roles" } });
  const claims = { sub: "aB1", realm_access: { roles: ["platform"] } };
  expect(await (await nested.signIn({ claims })).who()).toBe("aB1 · admin");
});

test("someone with no role, or no name of their own, gets no session", async () => {
  const { signIn, engine } = await start({ users: [OPERATOR] });
  const reserved = [
    "team:payments",
    "Source:github",
    "guest:root",
    "schedule",
    "anonymous",
    "testing_timeout",
    "autonomy",
  ];
  for (const [claims, message, userInfo] of [
    [{ groups: ["other", "constructor"] }, "has no role here"],
    [{ groups: "not platform" }, "has no role here"],
    [{ groups: undefined }, "has no role here"],
    [{ email_verified: false }, "email is verified"],
    [{ email_verified: undefined }, "email is verified", { email_verified: true }],
    [{ email: undefined }, 'gave no "email"'],
    [{ email: "Operator" }, 'add "sso: operator"'],
    ...reserved.map((email) => [{ email }, "is reserved"]),
    ...["ana, bo", "ana\u200b", "\u212Aim", " "].map((email) => [{ email }, "look-alike"]),
  ]) {
    const browser = await signIn({ claims: { ...ANA, ...claims }, userInfo });
    expect([claims, browser.status, browser.cookies.size]).toEqual([claims, 403, 0]);
    expect(browser.page).toContain(message);
  }
  expect(await engine.listAudit({ actor: "guest:Operator" })).toMatchObject([
    { action: "sign_in_refused", via: "oidc", detail: { reason: expect.stringContaining("sso: operator") } },
  ]);
});

test("one person has one vote, whether by token, by another spelling or after a change of name", async () => {
  const users = [{ name: "ana", role: "approver", token: "ana-secret", sso: "Ana@example.com" }];
  const pipelines = [pipeline("p", [{ ...ASK, executor_config: { required_approvals: 3 } }])];
  const { signIn, startWaiting, post, engine } = await start({ users, pipelines });
  const { id, token } = await startWaiting("p");
  const approve = async (claims) => {
    await (await signIn({ claims: { ...ANA, ...claims } })).post(`/ui/approvals/${token}/approve`);
    return (await engine.getWait(token)).data.votes.map(({ by }) => by);
  };
  await post(`/approvals/${token}/approve`, {}, "ana");
  expect(await approve({ groups: [] })).toEqual(["ana"]);
  expect(await approve({ sub: "2", email: "bo@example.com" })).toEqual(["ana", "bo@example.com"]);
  expect(await approve({ sub: "2", email: "BO@example.com" })).toEqual(["ana", "bo@example.com"]);
  expect(await approve({ sub: "2", email: "robert@example.com" })).toEqual(["ana", "bo@example.com"]);
  await approve({ sub: "3", email: "cy@example.com" });
  const { steps } = await engine.waitForRun(id);
  expect(steps[0].parsed_output.decided_by).toBe("ana, bo@example.com, cy@example.com");
});

test("a sign-in begins on one replica and ends on another, behind TLS and under a prefix", async () => {
  const first = await start({ server: { public_url: "https://gate.example/ops/" }, basePath: "/ops" });
  const second = await open({ directory: first.directory, basePath: "/ops" });
  const here = visitor(first.server, { base: "http://localhost/ops" });
  const there = visitor(second.server, { base: "http://localhost/ops", cookies: here.cookies });
  expect(await (await here.get("/ui/sign-in")).text()).toContain('href="https://gate.example/ops/ui/sign-in/oidc?');
  const begun = await here.get(`/ui/sign-in/oidc?next=${encodeURIComponent("/ops/ui/runs?q=a.b")}`);
  const otherTab = await here.get("/ui/sign-in/oidc?next=https://elsewhere.example");
  expect(new URL(begun.headers.get("location")).searchParams.get("redirect_uri")).toBe(
    "https://gate.example/ops/ui/sign-in/oidc/callback",
  );
  const finish = ({ headers }) =>
    there.get(`/ui/sign-in/oidc/callback?${first.provider.grant(headers.get("location"), { claims: ANA })}`);
  const done = await finish(begun);
  expect(done.headers.get("location")).toBe("/ops/ui/runs?q=a.b");
  expect(done.headers.getSetCookie().at(-1)).toMatch(/Max-Age=28800; Path=\/ops\/ui; HttpOnly; Secure; SameSite=Lax$/);
  expect((await finish(otherTab)).headers.get("location")).toBe("/ops/ui/runs");
  expect(await here.who()).toBe("ana@example.com · approver");
  expect((await here.get("/runs")).status).toBe(401);
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 28_801_000 });
  expect(await here.who()).toBeUndefined();
});

test("while the provider is down, the server is closed to strangers and takes tokens", async () => {
  const provider = await startFakeProvider();
  provider.isDown = true;
  const { server, signIn, logged } = await start({ provider, users: [OPERATOR] });
  const browser = visitor(server);
  expect((await browser.get("/ui/sign-in/oidc")).status).toBe(502);
  expect(logged.at(-1)).toContain("HTTP 503");
  expect(await browser.who()).toBeUndefined();
  await browser.post("/ui/sign-in", { token: OPERATOR.token });
  expect(await browser.who()).toBe("operator · admin");
  provider.isDown = false;
  expect(await (await signIn({ claims: ANA })).who()).toBe("ana@example.com · approver");
});

test("the secret is sent in the way that the provider or the config asks for", async () => {
  const provider = await startFakeProvider();
  const sent = async (oidc) => {
    await (await start({ provider, oidc })).signIn({ claims: ANA });
    return provider.authorization.split(" ")[0];
  };
  expect(await sent()).toBe("Basic");
  provider.metadata = { token_endpoint_auth_methods_supported: ["client_secret_basic", "client_secret_post"] };
  expect(await sent()).toBe("hush-hush");
  expect(await sent({ client_auth: "client_secret_basic" })).toBe("Basic");
});

test("an https provider is reached through HTTPS_PROXY", async () => {
  const asked = [];
  const proxy = createServer().on("connect", (request, socket) => {
    asked.push(request.url);
    socket.end("HTTP/1.1 403 Forbidden\r\n\r\n");
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void proxy.close());
  const address = `127.0.0.1:${proxy.address().port}`;
  vi.stubEnv("https_proxy", address);
  vi.stubEnv("no_proxy", "");
  const { get } = await start({ oidc: { issuer: `https://${address}` } });
  expect((await get("/ui/sign-in/oidc")).status).toBe(502);
  expect(asked).toEqual([address]);
});

const OIDC = { issuer: "https://login.example", ...CLIENT };
const PROXY = { trusted_addresses: ["10.0.0.1"], user_header: "X-User" };

test.each([
  [{ oidc: null }, '"oidc" has no value'],
  [{ proxy: null }, '"proxy" has no value'],
  [{ oicd: OIDC }, "oidc"],
  [{ oidc: { ...OIDC, issuer: "http://login.example" } }, "Plain http works only on loopback"],
  [{ oidc: { ...OIDC, issuer: "https://login.example/.well-known/openid-configuration" } }, "no /.well-known"],
  [{ oidc: { ...OIDC, client_secret: "${NOT_SET}" } }, "NOT_SET"],
  [{ oidc: { ...OIDC, username: "sub" } }, "username"],
  [{ oidc: OIDC, proxy: PROXY }, "Keep one"],
  [{ proxy: { ...PROXY, trusted_addresses: ["0.0.0.0/0"] } }, "/0 is not allowed"],
  [{ proxy: { ...PROXY, trusted_addresses: ["nginx"] } }, "IP address"],
  [{ proxy: { ...PROXY, trusted_addresses: ["${NOT_SET}"] } }, "NOT_SET"],
  [{ proxy: { ...PROXY, roles: ROLES } }, "Set groups_header"],
  [{ users: ["a", "A"].map((name) => ({ name, sso: name })) }, "the same sso name"],
  [{ users: [{ name: "bot", sso: "no" }] }, "or false without quotes"],
])("%j is refused at the start", async (auth, message) => {
  await expect(open({ config: { auth }, env: {} })).rejects.toThrow(message);
});

test("no pipeline may use the client's secret", async () => {
  const executor_config = { url: "http://127.0.0.1/${CLIENT_SECRET}" };
  const { engine } = await open({
    config: { auth: { oidc: { ...OIDC, client_secret: "${CLIENT_SECRET}" } } },
    env: { CLIENT_SECRET: "hush-hush" },
    files: { "pipelines/p.yaml": pipeline("p", [{ name: "send", executor: "webhook", executor_config }]) },
    executors: [new WebhookExecutor()],
  });
  expect(JSON.stringify(await engine.validate())).toContain("which no pipeline may use");
});
