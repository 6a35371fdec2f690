import { StepgateError } from "@stepgate/core";
import { isRecord, Secrets, valueAt } from "@stepgate/core/host";
import { Masker } from "../masking/masker.js";

const REFERENCE = /(?<!\$)\$\{([A-Za-z_]\w*)/g;

/** The `${NAME}` variables anywhere in a tree. */
export function findEnvNames(value: unknown): string[] {
  return [...(JSON.stringify(value) ?? "").matchAll(REFERENCE)].map(([, name]) => name as string);
}

/** The environment variables: who may read which, and which values are masked. */
export class Variables {
  readonly secrets = new Secrets();
  readonly masker: Masker = new Masker(this);
  readonly #public: ReadonlySet<unknown>;
  readonly #tokenNames = new Set<string>();
  readonly #tokens = new Set<string>();
  readonly #allowed: ReadonlySet<unknown> | undefined;

  /** Takes the config as it was written, because these rules apply to reading the config too. */
  constructor(
    private readonly env: Readonly<Record<string, string | undefined>>,
    config: unknown,
  ) {
    this.addTokens(config);
    this.#public = new Set(listAt(config, "security", "public_env"));
    const allowed = listAt(config, "security", "allowed_env");
    this.#allowed = allowed && new Set(allowed);
  }

  /** Keeps a config's tokens from pipelines. Earlier ones stay so, since another process may still accept them. */
  addTokens(config: unknown): void {
    const lists = ["teams", "users"].flatMap((key) => listAt(config, "auth", key) ?? []);
    const written = [valueAt(config, ["auth"]), ...lists].flatMap((holder) =>
      isRecord(holder) && holder.token != null ? [String(holder.token)] : [],
    );
    const clientSecret = valueAt(config, ["auth", "oidc", "client_secret"]);
    if (clientSecret != null) written.push(String(clientSecret));
    const names = findEnvNames(written);
    for (const name of names) this.#tokenNames.add(name);
    for (const token of [...written, ...names.map((name) => this.env[name])]) if (token) this.#tokens.add(token);
  }

  /** For the operator's text. */
  readonly forConfig = (name: string): string | undefined => {
    const value = Object.hasOwn(this.env, name) ? this.env[name] : undefined;
    if (value !== undefined && !this.#public.has(name)) this.secrets.addNamed(value, name);
    return value;
  };

  readonly forPipelines = (name: string): string | undefined => {
    const refusal = this.refusal(name, false);
    if (refusal) throw new StepgateError(refusal, { code: "env_forbidden" });
    return this.forConfig(name);
  };

  /** For a value that was masked in a run's own data. */
  forRestoring(name: string): { value: string } | { refusal: string } {
    if (this.#holdsToken(name)) return { refusal: "That is one of the auth tokens, which no pipeline may use." };
    const value = this.forConfig(name);
    return value === undefined ? { refusal: `${name} is not set here. Set it, and run the step again.` } : { value };
  }

  /** Why a pipeline may not use the variable. A draft, which no operator wrote, may use only those that are listed. */
  refusal(name: string, isDraft: boolean): string | undefined {
    if (this.#holdsToken(name)) {
      return `\${${name}} holds one of the auth tokens, which no pipeline may use. Give the pipeline a secret of its own.`;
    }
    const allowed = this.#allowed?.has(name) ?? !isDraft;
    return allowed ? undefined : `\${${name}} is not in security.allowed_env. An operator has to add it there.`;
  }

  /** Masks these variables' values from now on, so that masking does not depend on which step ran first. */
  protect(names: readonly string[]): void {
    for (const name of names) if (!this.refusal(name, false)) this.forConfig(name);
  }

  #holdsToken(name: string): boolean {
    return this.#tokenNames.has(name) || this.#tokens.has(this.env[name] ?? "");
  }
}

function listAt(config: unknown, ...path: string[]): unknown[] | undefined {
  const value = valueAt(config, path);
  return Array.isArray(value) ? value : undefined;
}
