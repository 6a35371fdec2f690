import { existsSync } from "node:fs";
import type { Settings } from "@stepgate/engine";

/** Those of a URL's parameters that PostgreSQL's own programs know and that hold no secret. */
const KEPT = /^(host|port|user|sslmode|sslrootcert|sslcert|sslkey)=/;
/** Scheme, user, password, host and name, parameters. A stray @ may be in a password, so that does not match. */
const PARTS = /^[\w+]+:\/\/(?:([^:@/?#]*)(?::[^@/?#]*)?@)?([^@?#]*)(?:\?([^@#]*))?$/;

/** What follows `://` in the URL, without the password. */
export function addressOf(url: string): string {
  const [, user, place = "USER@HOST/NAME", query = ""] = PARTS.exec(url) ?? [];
  const kept = query.split("&").filter((parameter) => KEPT.test(parameter));
  return `${user ? `${user}@` : ""}${place}${kept.length > 0 ? `?${kept.join("&")}` : ""}`;
}

/** Enough to tell it from another, with no password. Call it before the database is opened. */
export async function describeDatabase({
  database: { url },
  config_directory,
  config_file,
}: Settings): Promise<string> {
  const { sqliteFileOf } = await import("@stepgate/engine/internal");
  const file = sqliteFileOf(url, config_directory);
  if (file === undefined) return /^sqlite/i.test(url) ? "in memory" : `${/^\w*/.exec(url)?.[0]}://${addressOf(url)}`;
  if (!config_file) return `${file} (the default, as there is no config.yaml here)`;
  return existsSync(file) ? file : `${file} (new)`;
}
