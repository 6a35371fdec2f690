import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";

/** Where a person keeps their own environments, agents and hooks. XDG says to ignore a relative path. */
export function userDirectory(): string {
  const { XDG_CONFIG_HOME: given = "" } = process.env;
  return join(isAbsolute(given) ? given : join(homedir(), ".config"), "stepgate");
}
