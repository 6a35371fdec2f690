import { quoteWord } from "../output/quote-word.js";
import { addressOf } from "./describe-database.js";

/** The command that backs up the database at this URL. It leaves the password for pg_dump to ask for. */
export function pgDumpCommand(url: string, file: string): string {
  const address = `postgresql://${addressOf(url)}`;
  const options = ["--format=custom", "--schema=stepgate", "--exclude-table-data=stepgate.sessions", `--file=${file}`];
  return `(umask 077; pg_dump ${[...options, address].map(quoteWord).join(" ")})`;
}
