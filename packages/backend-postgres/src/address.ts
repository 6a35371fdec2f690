import { isStepgateError, StepgateError } from "@stepgate/core";

/** Matched against an error's code, then a space and its message. */
const ADVICE: readonly (readonly [RegExp, string])[] = [
  [/^(ENOENT|EACCES) .*, open '/, "Check the file that sslrootcert, sslcert or sslkey names in database.url."],
  [/^ERR_TLS_CERT_ALTNAME/, "In database.url, use a host that the server's certificate names."],
  [/SELF_SIGNED|^UNABLE_TO_(GET_ISSUER|VERIFY)/, "To trust its issuer, add sslrootcert=/path/ca.crt to database.url."],
  [/^CERT_HAS_EXPIRED/, "Renew the server's certificate."],
  [/does not support SSL/, "Turn on ssl in PostgreSQL, or set sslmode=disable in database.url."],
  [/^28000 .*pg_hba.*no encryption/, "Add sslmode=verify-full to database.url, or allow this client in pg_hba.conf."],
  [/^28000 .*pg_hba/, "Allow this client in the server's pg_hba.conf."],
  [
    /^(ECONN|ENOTFOUND|EAI_|EHOST|ETIMEDOUT|ENOENT|57P| Connection terminated)/,
    "Check that PostgreSQL is running, and database.url's host and port.",
  ],
  [/^ (Query read timeout|timeout exceeded)/, "Check the network to the server, and any proxy on the way."],
  [/^08P01 unsupported startup parameter/, "Take options= out of database.url, since PgBouncer does not pass it on."],
  [/^28/, "Check the user and the password in database.url, where a % is written as %25."],
  [/^3D000/, "Create the database, or name another in database.url."],
  [/^42501/, "Give this user the right to create schemas in the database."],
  [/^53300/, "Raise PostgreSQL's max_connections, or run fewer processes."],
  [/^53100/, "Free some space on the server's disk."],
  [/^25006/, "Point database.url at the primary server."],
];

const VERIFIED_MODES: readonly string[] = ["prefer", "require", "verify-ca"];

/** pg also takes a URL with a user and no host, which the URL class does not. */
const NO_HOST = /^([^/]*\/\/[^/]*@)\//;
const STAND_IN = "no-host.invalid";

/** A `postgresql://` URL, and the way to talk about it without its password. */
export class Address {
  /** Safe to show. */
  readonly label: string;
  /** How long a process may be silent before others take its runs. */
  readonly takeoverMs: number;
  /** For pg. */
  readonly connectionString: string;
  readonly #secrets: string[];

  constructor(given: string) {
    const text = given.replace(/^(\w+)\+\w+:/, "$1:").replace(NO_HOST, `$1${STAND_IN}/`);
    const url = URL.canParse(text) ? new URL(text) : undefined;
    if (!url || !/^postgres(ql)?:$/.test(url.protocol) || spillsPassword(url)) {
      throw new StepgateError(
        "The database's URL should look like postgresql://user:password@host:5432/name. Percent-encode any / ? # % or @ in the password.",
        { code: "bad_config" },
      );
    }
    const settings = url.searchParams;
    const seconds = Number(settings.get("takeover_seconds") ?? 10);
    if (!(seconds >= 1 && seconds <= 3600))
      throw new StepgateError("database.url: takeover_seconds must be from 1 to 3600.", { code: "bad_config" });
    this.takeoverMs = Math.round(seconds * 1000);
    settings.delete("takeover_seconds");
    // Even an empty one wins over those that BullMQ adds, which PgBouncer would refuse.
    if (!settings.has("options")) settings.set("options", "");
    // pg would look for a file of that name. With none it trusts the usual authorities.
    if (settings.get("sslrootcert") === "system") {
      settings.delete("sslrootcert");
      settings.set("sslmode", "verify-full");
    }
    // pg verifies in these modes too, but warns at length that a later version will not.
    if (VERIFIED_MODES.includes(settings.get("sslmode") ?? "") && !settings.has("uselibpqcompat"))
      settings.set("sslmode", "verify-full");
    this.connectionString = url.href.replace(STAND_IN, "");
    this.#secrets = [url.password, decode(url.password), settings.get("password") ?? ""].filter(Boolean);
    this.label = `postgresql://${url.host.replace(STAND_IN, "")}${url.pathname}`;
  }

  /** The cause is left out, because it may quote the URL. */
  explain(error: unknown): StepgateError {
    if (isStepgateError(error)) return error;
    const { message, code = "" } = error as NodeJS.ErrnoException;
    const advice = ADVICE.find(([pattern]) => pattern.test(`${code} ${message}`))?.[1] ?? "";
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
