import { createHash, generateKeyPairSync, sign } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";

const KEYS = generateKeyPairSync("ec", { namedCurve: "P-256" });
const OTHER_KEYS = generateKeyPairSync("ec", { namedCurve: "P-256" });
const encode = (value) => Buffer.from(JSON.stringify(value)).toString("base64url");

/** An OpenID provider on loopback that gives whatever token a test asks for, which a real one would not. */
export async function startFakeProvider() {
  const grants = new Map();
  const provider = { issuer: "", isDown: false, metadata: {}, authorization: undefined, grant };

  /** The query that the provider sends the browser back with. */
  function grant(address, { claims = {}, userInfo = {}, signature = "good" } = {}) {
    const asked = Object.fromEntries(new URL(address).searchParams);
    const now = Math.floor(Date.now() / 1000);
    const usual = { iss: provider.issuer, aud: "stepgate", sub: "1", nonce: asked.nonce, iat: now, exp: now + 300 };
    const payload = { ...usual, ...claims };
    const signed = `${encode({ alg: signature === "none" ? "none" : "ES256" })}.${encode(payload)}`;
    const key = (signature === "good" ? KEYS : OTHER_KEYS).privateKey;
    const bytes = signature === "none" ? "" : sign("sha256", Buffer.from(signed), { key, dsaEncoding: "ieee-p1363" });
    const code = `code-${grants.size}`;
    const id_token = `${signed}.${bytes.toString("base64url")}`;
    grants.set(code, { asked, id_token, userInfo: { sub: payload.sub, ...userInfo } });
    return new URLSearchParams({ code, state: asked.state });
  }

  async function answer(request) {
    const { issuer } = provider;
    if (provider.isDown) return [503, {}];
    if (request.url === "/jwks") return [200, { keys: [KEYS.publicKey.export({ format: "jwk" })] }];
    if (request.url === "/userinfo") return [200, grants.get(request.headers.authorization.slice(7)).userInfo];
    if (request.url === "/token") {
      const form = Object.fromEntries(new URLSearchParams(await text(request)));
      const found = grants.get(form.code);
      provider.authorization = request.headers.authorization ?? form.client_secret;
      const challenge = createHash("sha256").update(form.code_verifier).digest("base64url");
      if (found?.asked.code_challenge !== challenge || found.asked.redirect_uri !== form.redirect_uri)
        return [400, { error: "invalid_grant" }];
      return [200, { token_type: "Bearer", access_token: form.code, id_token: found.id_token }];
    }
    const endpoints = {
      authorization_endpoint: `${issuer}/authorize`,
      token_endpoint: `${issuer}/token`,
      userinfo_endpoint: `${issuer}/userinfo`,
      jwks_uri: `${issuer}/jwks`,
    };
    const id_token_signing_alg_values_supported = ["ES256", "none"];
    return [200, { issuer, ...endpoints, id_token_signing_alg_values_supported, ...provider.metadata }];
  }

  const http = createServer(async (request, response) => {
    const [status, body] = await answer(request);
    response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
  });
  await once(http.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void http.close().closeAllConnections());
  provider.issuer = `http://127.0.0.1:${http.address().port}`;
  return provider;
}
