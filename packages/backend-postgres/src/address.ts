import { isStepgateError, StepgateError } from "@stepgate/core";
import type { PoolConfig } from "pg";

const ADVICE: readonly (readonly [RegExp, string])[] = [
  [
    /^(ECONN|ENOTFOUND|EAI_|EHOST|ETIMEDOUT|ENOENT|57P)/,
    "Check that PostgreSQL is running, and database.url's host and port.",
  ],
  [/^28/, "Check the user and the password in database.url."],
  [/^3D000/, "Create the database, or name another in database.url."],
  [/^42501/, "Give this user the right to create schemas in the database."],
  [/^53300/, "Raise PostgreSQL's max_connections, or run fewer processes."],
  [/^53100/, "Free some space on the server's disk."],
  [/^25006/, "Point database.url at the primary server."],
];

/** A `postgresql://` URL, and the way to talk about it without its password. */
export class Address {
  /** Safe to show. */
  readonly label: string;
  /** How long this process may be silent before others take its runs. */
  readonly takeoverMs: number;
  readonly #url: URL;
  readonly #options: string;
  readonly #secrets: string[];

  constructor(text: string) {
    const url = URL.canParse(text) ? new URL(text.replace(/^(\w+)\+\w+:/, "$1:")) : undefined;
    if (!url || !/^postgres(ql)?:$/.test(url.protocol) || spillsPassword(url)) {
      throw new StepgateError(
        "The database's URL should look like postgresql://user:password@host:5432/name. Percent-encode any / ? # or @ in the password.",
        { code: "bad_config" },
      );
    }
    const seconds = Number(url.searchParams.get("takeover_seconds") ?? 10);
    if (!(seconds >= 1 && seconds <= 3600))
      throw new StepgateError("database.url: takeover_seconds must be from 1 to 3600.", { code: "bad_config" });
    this.takeoverMs = Math.round(seconds * 1000);
    this.#options = url.searchParams.get("options") ?? "";
    for (const name of ["takeover_seconds", "options"]) url.searchParams.delete(name);
    this.#url = url;
    this.#secrets = [url.password, decode(url.password), url.searchParams.get("password") ?? ""].filter(Boolean);
    this.label = `postgresql://${url.host}${url.pathname}`;
  }

  /** `settings` are PostgreSQL's, as `name=value`. */
  poolConfig(settings: readonly string[]): Omit<PoolConfig, "password"> {
    const all = ["default_transaction_isolation=read\\ committed", "jit=off", ...settings];
    return {
      connectionString: this.#url.href,
      options: [this.#options, ...all.map((setting) => `-c ${setting}`)].join(" ").trim(),
      fallback_application_name: "stepgate",
      connectionTimeoutMillis: 10_000,
      keepAlive: true,
      keepAliveInitialDelayMillis: 10_000,
    };
  }

  /** The cause is left out, because it may quote the URL. */
  explain(error: unknown): StepgateError {
    if (isStepgateError(error)) return error;
    const { message, code = "" } = error as NodeJS.ErrnoException;
    const advice = ADVICE.find(([pattern]) => pattern.test(code))?.[1] ?? "";
    return new StepgateError(
      `The database ${this.label} cannot be used: ${this.#mask(message || code)}. ${advice}`.trim(),
      {
        code: "database",
      },
    );
  }

  #mask(text: string): string {
    return this.#secrets.reduce((masked, secret) => masked.replaceAll(secret, "***"), text);
  }
}

/** A "/", "?" or "#" in a password ends the host early, which would put the rest of the password on show. */
function spillsPassword(url: URL): boolean {
  return [url.pathname, url.hash, ...url.searchParams.keys()].some((part) => part.includes("@"));
}

function decode(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
