import { Option } from "commander";

/** For a command that can use a server. An empty STEPGATE_URL means none. */
export function urlOption(): Option {
  return new Option("--url <url>", "use this server, as the user whose token is in STEPGATE_TOKEN").env("STEPGATE_URL");
}
