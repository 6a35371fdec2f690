import { z } from "zod";
import { parseAddress } from "./address.js";
import { parsePin } from "./host-keys.js";

/** A machine to log in to: the environment's own, or a jump host. */
export interface HostSettings {
  readonly address: string;
  readonly identity_file?: string;
  readonly host_key?: string;
  readonly known_hosts_file?: string;
}

/** The `ssh` block of an environment file. */
export interface SshSettings extends HostSettings {
  readonly jump_hosts?: readonly HostSettings[];
  readonly config_file?: string | false;
}

const hostSchema = z.object({
  address: z
    .string()
    .refine(
      parseAddress,
      '"address" must be [user@]host[:port], such as deploy@db.internal:2222. Put IPv6 in brackets.',
    )
    .describe("[user@]host[:port]. The host may be an alias in the SSH config, which also supplies the other two."),
  identity_file: z.string().min(1).optional().describe("A private key on this machine, relative to this file."),
  host_key: z
    .string()
    .refine(parsePin, '"host_key" must be a public key line (ssh-ed25519 AAAA…) or its fingerprint (SHA256:…).')
    .optional()
    .describe("The server's public key, or its SHA256: fingerprint."),
  known_hosts_file: z.string().min(1).optional().describe("Used without host_key. Default ~/.ssh/known_hosts."),
});

export const settingsSchema: z.ZodType<SshSettings> = hostSchema.extend({
  jump_hosts: z
    .array(hostSchema)
    .optional()
    .describe("The machines to go through, the nearest first. An empty list connects directly."),
  config_file: z
    .union([z.string().min(1), z.literal(false)], '"config_file" must be a path, or false to read no SSH config.')
    .optional()
    .describe("An OpenSSH client config, or false to read none. Default ~/.ssh/config."),
});
