import { readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import type { AnyAuthMethod, utils } from "ssh2";
import type { Target } from "./settings.js";

const DEFAULT_KEYS: readonly string[] = ["id_ed25519", "id_ecdsa", "id_rsa"];

export interface Identities {
  /** In the order in which they are offered. */
  readonly methods: AnyAuthMethod[];
  /** What to tell someone whose login fails. */
  readonly advice: string;
}

/** `identity_file`, then ssh-agent, then the default key files if there is no `identity_file`. */
export async function findIdentities(target: Target, parseKey: typeof utils.parseKey): Promise<Identities> {
  const { user: username, identityFile } = target;
  const methods: AnyAuthMethod[] = [];
  const offered: string[] = [];
  const unusable: string[] = [];

  async function addFile(path: string): Promise<void> {
    const bytes = await readFile(path).catch((error: NodeJS.ErrnoException) => {
      if (path === identityFile || error.code !== "ENOENT") unusable.push(`${path} cannot be read (${error.code}).`);
    });
    if (!bytes) return;
    const key = parseKey(bytes);
    if (!(key instanceof Error) && key?.isPrivateKey()) {
      methods.push({ type: "publickey", username, key });
      offered.push(path);
    } else if ((key instanceof Error && /passphrase/i.test(key.message)) || bytes.includes("ENCRYPTED")) {
      unusable.push(
        `${path} has a passphrase, so it cannot be read from its file. Add it to ssh-agent: ssh-add ${path}`,
      );
    } else {
      unusable.push(`${path} is not a private key in OpenSSH's format. Name the file without .pub, or use ssh-agent.`);
    }
  }

  if (identityFile) await addFile(identityFile);
  const agent = process.env.SSH_AUTH_SOCK;
  if (agent) {
    methods.push({ type: "agent", username, agent });
    offered.push("the keys in ssh-agent");
  }
  if (!identityFile) for (const name of DEFAULT_KEYS) await addFile(join(homedir(), ".ssh", name));

  const tried =
    offered.length > 0
      ? `It refused ${offered.join(", ")}. Check the user, and its authorized_keys on that machine.`
      : "There is no key to offer. Set ssh.identity_file, or start ssh-agent.";
  return { methods, advice: [tried, ...unusable].join(" ") };
}
