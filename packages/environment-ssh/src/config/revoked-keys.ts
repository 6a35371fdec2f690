import { readFile } from "node:fs/promises";
import { typeOf } from "../host-keys.js";
import { configError, wordOf } from "./directives.js";
import type { HostConfig } from "./host-config.js";
import { pathsOf } from "./key-files.js";

export interface RevokedKeys {
  readonly file: string;
  readonly keys: readonly Buffer[];
}

/** A list that cannot be read whole is refused, as it may hold the key that the server will show. */
export async function readRevokedKeys(config: HostConfig): Promise<RevokedKeys | undefined> {
  const directive = config.first("revokedhostkeys");
  const [file] = directive ? pathsOf([wordOf(directive)], directive, config) : [];
  if (!directive || !file) return undefined;
  const refusal = (problem: string): Error => configError(directive.place, `RevokedHostKeys names ${file}, ${problem}`);
  const text = await readFile(file, "utf8").catch(({ code }: NodeJS.ErrnoException) => {
    throw refusal(`which cannot be read (${code}). Create the file, or correct the path.`);
  });
  if (text.startsWith("SSHKRL"))
    throw refusal(
      "a binary revocation list (KRL), which Stepgate cannot read. Name a file with one public key on each line.",
    );
  const keys = text.split("\n").flatMap((line, index) => {
    if (/^\s*(#|$)/.test(line)) return [];
    const [type = "", base64 = ""] = line.trim().split(/\s+/);
    const key = Buffer.from(base64, "base64");
    if (typeOf(key) === type && !type.includes("-cert-")) return [key];
    throw refusal(`whose line ${index + 1} is not a plain public key. Write it as in a .pub file.`);
  });
  return { file, keys };
}
