import { createHash } from "node:crypto";
import { homedir, hostname, userInfo } from "node:os";
import { configError } from "./directives.js";

/** What the tokens in a config stand for. */
export interface Names {
  /** The host as the address gives it. */
  readonly alias: string;
  readonly host: string;
  readonly port: number;
  readonly user: string;
  readonly hostKeyAlias: string | undefined;
}

const TOKENS: Readonly<Record<string, (names: Names) => string | number>> = {
  "%": () => "%",
  C: ({ host, port, user }) => createHash("sha1").update(`${hostname()}${host}${port}${user}`).digest("hex"),
  d: () => homedir(),
  h: ({ host }) => host,
  i: () => userInfo().uid,
  k: ({ hostKeyAlias, alias }) => hostKeyAlias ?? alias,
  L: () => hostname().replace(/\..*/, ""),
  l: () => hostname(),
  n: ({ alias }) => alias,
  p: ({ port }) => port,
  r: ({ user }) => user,
  u: () => userInfo().username,
};

/** Fills in `%h` and its like, and `${NAME}`. */
export function expandTokens(text: string, names: Names, place: string): string {
  return text.replace(/%(.?)|\$\{(\w+)\}/g, (whole, letter?: string, variable?: string) => {
    const value = variable === undefined ? TOKENS[letter ?? ""]?.(names) : process.env[variable];
    if (value !== undefined) return String(value);
    throw configError(
      place,
      variable ? `${whole} is not set. Set it for Stepgate.` : `The token ${whole} is not supported. Write %% for a %.`,
    );
  });
}

/** HostName takes fewer tokens, since the others depend on it. */
export function expandHostName(text: string, alias: string, place: string): string {
  return text.replace(/%(.?)/g, (whole, letter: string) => {
    if (letter === "h" || letter === "%") return letter === "h" ? alias : "%";
    throw configError(place, `HostName does not take the token ${whole}. Write %% for a %.`);
  });
}
