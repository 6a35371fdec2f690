import { type Address, parseAddress } from "../address.js";
import { configError, wordOf } from "./directives.js";
import type { HostConfig } from "./host-config.js";
import { expandTokens } from "./tokens.js";

/** The jump hosts that a config gives for a host, the nearest first. */
export function proxyJumpOf(config: HostConfig): Address[] {
  const directive = config.first("proxy");
  if (!directive || /^"?none"?(\s+#.*)?$/i.test(directive.text)) return [];
  const { place } = directive;
  if (directive.keyword === "proxycommand") {
    throw configError(
      place,
      `${config.names.alias} is reached through a ProxyCommand, which Stepgate does not run. Use ProxyJump there, or ssh.jump_hosts in the environment's file.`,
    );
  }
  return expandTokens(wordOf(directive), config.names, place)
    .split(",")
    .map((hop) => {
      const address = parseAddress(hop.replace(/^ssh:\/\/(.*?)\/?$/, "$1"));
      if (address) return address;
      throw configError(place, `ProxyJump must list [user@]host[:port] with commas between, but it has "${hop}".`);
    });
}
