import { closestName } from "@stepgate/core/template";
import { fitsHostList } from "../patterns.js";
import { configError, type Directive } from "./directives.js";

/** If a slip in one of these were ignored, another machine could be reached or another key trusted. */
const DECISIVE = [
  "Host",
  "Match",
  "Include",
  "HostName",
  "Port",
  "User",
  "ProxyJump",
  "ProxyCommand",
  "HostKeyAlias",
  "UserKnownHostsFile",
  "RevokedHostKeys",
  "CanonicalizeHostname",
  "CanonicalDomains",
  "CanonicalizePermittedCNAMEs",
  "IdentityFile",
  "IdentitiesOnly",
  "IdentityAgent",
];

/** OpenSSH's own keywords that look like slips. Other unknown ones pass, as each version and vendor adds some. */
const REAL = ["identityfile2", "userknownhostsfile2"];

/** `ignored` is the list that IgnoreUnknown gave. */
export function refuseMisspelling({ keyword, place }: Directive, ignored: string): void {
  const meant = closestName(keyword, DECISIVE);
  if (!meant || meant.toLowerCase() === keyword || REAL.includes(keyword) || fitsHostList(ignored, keyword)) return;
  throw configError(place, `"${keyword}" is not a keyword. Write ${meant}, or list it in an IgnoreUnknown above.`);
}
