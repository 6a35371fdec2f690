import { quoteWord } from "../output/quote-word.js";

/** Those of a URL's parameters that pg_dump knows and that hold no secret. */
const KEPT = /^(host|port|user|sslmode|sslrootcert|sslcert|sslkey)=/;
/** Scheme, user, password, host and name, parameters. A stray @ may be in a password, so that does not match. */
const PARTS = /^[\w+]+:\/\/(?:([^:@/?#]*)(?::[^@/?#]*)?@)?([^@?#]*)(?:\?([^@#]*))?$/;

/** The command that backs up the database at this URL. It leaves the password for pg_dump to ask for. */
export function pgDumpCommand(url: string, file: string): string {
  const [, user, place = "USER@HOST/NAME", query = ""] = PARTS.exec(url) ?? [];
  const kept = query.split("&").filter((parameter) => KEPT.test(parameter));
  const address = `postgresql://${user ? `${user}@` : ""}${place}${kept.length > 0 ? `?${kept.join("&")}` : ""}`;
  const options = ["--format=custom", "--schema=stepgate", "--exclude-table-data=stepgate.sessions", `--file=${file}`];
  return `(umask 077; pg_dump ${[...options, address].map(quoteWord).join(" ")})`;
}
