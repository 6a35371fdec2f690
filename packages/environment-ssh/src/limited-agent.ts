import { readFile } from "node:fs/promises";
import type { BaseAgent, ParsedKey } from "ssh2";
import type { Ssh2 } from "./identities.js";
import { fromPkcs8 } from "./pkcs8.js";

/** For IdentitiesOnly: an ssh-agent that offers only the keys in these files, or in the `.pub` files beside them. */
export async function limitedAgent(ssh2: Ssh2, socket: string, files: readonly string[]): Promise<BaseAgent> {
  const paths = files.flatMap((file) => [file, `${file}.pub`]);
  const parts = await Promise.all(paths.map((path) => readPublicPart(ssh2, path)));
  const agent = ssh2.createAgent(socket);
  const list = agent.getIdentities.bind(agent);
  agent.getIdentities = (done): void =>
    list((error, keys = []) => {
      const isNamed = (key: ParsedKey): boolean => parts.some((part) => part.includes(key.getPublicSSH()));
      done(error, (keys as ParsedKey[]).filter(isNamed));
    });
  return agent;
}

/** Bytes that contain the file's public key. */
async function readPublicPart(ssh2: Ssh2, path: string): Promise<Buffer> {
  const bytes = await readFile(path).catch(() => Buffer.alloc(0));
  const key = ssh2.utils.parseKey(fromPkcs8(bytes));
  if (key && !(key instanceof Error)) return key.getPublicSSH();
  // In OpenSSH's format, a passphrase does not cover the public key.
  return Buffer.from(bytes.toString("latin1").replace(/-----.*-----/g, ""), "base64");
}
