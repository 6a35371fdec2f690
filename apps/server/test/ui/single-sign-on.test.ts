import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import Provider from "oidc-provider";
import { expect, onTestFinished, test } from "vitest";
import { chromiumProgram, openPage, press, shows } from "./support/browser.js";
import { startSite } from "./support/site.js";

const CLIENT = { client_id: "stepgate", client_secret: "a secret/with+signs" };
const ASK = { name: "ask", executor: "human", executor_config: { approvers: ["ana@example.com"] } };

/** The `oidc-provider` package, with a login form of its own, because the built-in one loads a font from the web. */
function serveProvider(issuer, redirectUri) {
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const provider = new Provider(issuer, {
    clients: [{ ...CLIENT, redirect_uris: [redirectUri] }],
    jwks: { keys: [privateKey.export({ format: "jwk" })] },
    cookies: { keys: ["for-this-test"] },
    pkce: { required: () => true },
    features: { devInteractions: { enabled: false } },
    ttl: { Interaction: 600, Session: 600, Grant: 600, AccessToken: 600, IdToken: 600 },
    claims: { email: ["email", "email_verified"], profile: ["groups"] },
    findAccount: (_, sub) => ({
      accountId: sub,
      claims: () => ({ sub, email: `${sub}@example.com`, email_verified: true, groups: ["on-call"] }),
    }),
  });
  const callback = provider.callback();
  return async (request, response) => {
    if (!request.url.startsWith("/interaction/")) return callback(request, response);
    if (request.method === "GET")
      return response
        .setHeader("content-type", "text/html")
        .end('<form method="post"><input name="login"><button>Log in</button></form>');
    const accountId = new URLSearchParams(await text(request)).get("login");
    const grant = new provider.Grant({ accountId, clientId: CLIENT.client_id });
    grant.addOIDCScope("openid email profile");
    const result = { login: { accountId }, consent: { grantId: await grant.save() } };
    await provider.interactionFinished(request, response, result);
  };
}

test.skipIf(!chromiumProgram)("a user signs in through an OpenID provider, and approves under their name", async () => {
  const http = createServer();
  await once(http.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void http.close().closeAllConnections());
  // Not the pages' host name, so that the way back crosses sites as it does in real use.
  const issuer = `http://localhost:${http.address().port}`;
  const site = await startSite({
    config: { auth: { oidc: { issuer, ...CLIENT, roles: { "on-call": "approver" } } } },
    pipelines: [{ name: "restart-service", stage: "production", steps: [ASK] }],
  });
  http.on("request", serveProvider(issuer, `${site.ui}/sign-in/oidc/callback`));
  const { id, token } = await site.startWaiting();

  const page = await openPage(site, undefined, {}, issuer);
  await page.goto(`${site.ui}/approvals/${token}`);
  await page.getByRole("link", { name: "Sign in to decide" }).click();
  await page.getByRole("link", { name: "Continue with single sign-on" }).click();
  await page.locator("[name=login]").fill("ana");
  await press(page, "Log in");
  await shows(page.locator("body"), "ana@example.com · approver");
  expect(page.url()).toBe(`${site.ui}/approvals/${token}`);
  await press(page, "Approve");
  const { steps } = await site.engine.waitForRun(id);
  expect(steps[0].parsed_output).toMatchObject({ decision: "approved", decided_by: "ana@example.com" });

  const [{ name, value }] = (await page.context().cookies()).filter(({ name }) => name === "stepgate_session");
  const copy = site.client(`${name}=${value}`);
  expect((await copy.get("/runs")).status).toBe(200);
  await press(page, "Sign out");
  await shows(page.locator("main"), "Continue with single sign-on");
  expect((await copy.get("/runs")).status).toBe(303);
});
