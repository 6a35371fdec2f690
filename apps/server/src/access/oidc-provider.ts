import { createHash, randomBytes } from "node:crypto";
import type { Settings } from "@stepgate/engine";
import type { ClientAuth, Configuration } from "openid-client";
import { type Claims, claimOf, groupsOf, nameOf } from "./oidc-claims.js";
import { isLoopback } from "./open-server-guard.js";
import { type Claimed, People } from "./people.js";
import { providerFetch } from "./provider-fetch.js";

type Auth = Settings["auth"];
type OidcSettings = NonNullable<Auth["oidc"]>;

const TIMEOUT_SECONDS = 10;
const DISCOVERY_MS = 3_600_000;

/** The secrets of one sign-in. The browser keeps them, so that any replica can finish it. */
export interface Attempt {
  readonly state: string;
  readonly nonce: string;
  readonly verifier: string;
}

export interface Account extends Claimed {
  /** Stays the same when the name changes. */
  readonly account: string;
}

/** `auth.oidc`. Nothing is loaded or fetched until someone signs in, so a provider that is down stops nothing else. */
export class OidcProvider {
  readonly settings: OidcSettings;
  readonly people: People;
  /** Changes when names come to mean other people, which ends the sessions that were opened before. */
  readonly realm: string;
  #discovered: { readonly client: Promise<Configuration>; readonly until: number } | undefined;

  constructor(
    settings: OidcSettings,
    users: Auth["users"],
    readonly publicUrl: string | undefined,
  ) {
    // The copy reads every value, so an unset variable throws now. One that was read from a file often ends in a newline.
    this.settings = {
      ...settings,
      client_id: settings.client_id.trim(),
      client_secret: settings.client_secret.trim(),
      scopes: [...new Set(["openid", ...settings.scopes.flatMap((scope) => scope.match(/\S+/g) ?? [])])],
    };
    const { issuer, client_id, name_claim, groups_claim, roles } = this.settings;
    this.people = new People(users, { place: "auth.oidc", roles, keepsCase: name_claim === "sub" });
    this.realm = digest([issuer, client_id, name_claim, groups_claim]);
  }

  async begin(redirectUri: string): Promise<{ readonly address: string; readonly attempt: Attempt }> {
    const [library, client] = await Promise.all([import("openid-client"), this.#client()]);
    const attempt = { state: random(), nonce: random(), verifier: random() };
    const address = library.buildAuthorizationUrl(client, {
      redirect_uri: redirectUri,
      scope: this.settings.scopes.join(" "),
      state: attempt.state,
      nonce: attempt.nonce,
      code_challenge: await library.calculatePKCECodeChallenge(attempt.verifier),
      code_challenge_method: "S256",
    });
    return { address: address.href, attempt };
  }

  /** `reply` is the redirect URI, with the query that the provider gave it. Rejects if any check fails. */
  async finish(reply: URL, { state, nonce, verifier }: Attempt): Promise<Account | { readonly refusal: string }> {
    const [library, client] = await Promise.all([import("openid-client"), this.#client()]);
    const checks = { expectedState: state, expectedNonce: nonce, pkceCodeVerifier: verifier };
    const tokens = await library.authorizationCodeGrant(client, reply, checks);
    const idToken = tokens.claims();
    if (!idToken) throw new Error("The provider gave no ID token.");

    const { name_claim, groups_claim, roles } = this.settings;
    const lacksGroups = groupsOf(idToken, groups_claim) === undefined && Object.keys(roles).length > 0;
    const userInfo: Claims =
      (lacksGroups || nameOf(idToken, name_claim) === undefined) && client.serverMetadata().userinfo_endpoint
        ? await library.fetchUserInfo(client, tokens.access_token, idToken.sub)
        : {};
    const name = nameOf(idToken, name_claim) ?? nameOf(userInfo, name_claim);
    if (name === undefined) {
      const isUnverified = name_claim === "email" && (claimOf(idToken, "email") ?? userInfo.email) !== undefined;
      return {
        refusal: isUnverified
          ? "The provider does not say that your email is verified. Verify it there, or ask an operator to choose another auth.oidc.name_claim."
          : `The provider gave no "${name_claim}" for you. Ask an operator to check name_claim and scopes in auth.oidc.`,
      };
    }
    const groups = groupsOf(idToken, groups_claim) ?? groupsOf(userInfo, groups_claim) ?? [];
    return { name, groups, account: digest([idToken.iss, idToken.sub]) };
  }

  #client(): Promise<Configuration> {
    if (this.#discovered && this.#discovered.until > Date.now()) return this.#discovered.client;
    const client = discover(this.settings);
    this.#discovered = { client, until: Date.now() + DISCOVERY_MS };
    client.catch(() => {
      this.#discovered = undefined;
    });
    return client;
  }
}

async function discover({ issuer, client_id, client_secret, client_auth }: OidcSettings): Promise<Configuration> {
  const library = await import("openid-client");
  const url = new URL(issuer);
  const authenticate: ClientAuth = (server, ...rest) => {
    const offersPost = server.token_endpoint_auth_methods_supported?.includes("client_secret_post");
    const usesPost = client_auth === undefined ? offersPost : client_auth === "client_secret_post";
    return (usesPost ? library.ClientSecretPost : library.ClientSecretBasic)(client_secret)(server, ...rest);
  };
  // Without the first, the library trusts TLS and leaves the ID token's signature unchecked.
  const execute = [library.enableNonRepudiationChecks];
  const isPlain = url.protocol === "http:" && isLoopback(url.hostname);
  if (isPlain) execute.push(library.allowInsecureRequests);
  return library.discovery(url, client_id, undefined, authenticate, {
    execute,
    timeout: TIMEOUT_SECONDS,
    // Through a proxy, plain http would leave the machine.
    ...(!isPlain && { [library.customFetch]: providerFetch }),
  });
}

function random(): string {
  return randomBytes(32).toString("base64url");
}

function digest(parts: readonly string[]): string {
  return createHash("sha256").update(JSON.stringify(parts)).digest("base64url").slice(0, 22);
}
