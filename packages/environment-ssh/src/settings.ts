import { stat } from "node:fs/promises";
import { homedir, userInfo } from "node:os";
import { resolve } from "node:path";
import type { StepProblem } from "@stepgate/core";
import type { EnvironmentDefinition } from "@stepgate/environments";
import { z } from "zod";
import { parsePin } from "./host-keys.js";

/** The `ssh` block of an environment file. */
export interface SshSettings {
  readonly address: string;
  readonly identity_file?: string;
  readonly host_key?: string;
  readonly known_hosts_file?: string;
}

/** Where and how to connect, with every default and path filled in. */
export interface Target {
  readonly id: string;
  readonly user: string;
  readonly host: string;
  readonly port: number;
  readonly identityFile: string | undefined;
  readonly hostKey: string | undefined;
  readonly knownHostsFile: string;
}

export const settingsSchema: z.ZodType<SshSettings> = z.object({
  address: z
    .string()
    .refine(
      parseAddress,
      '"address" must be [user@]host[:port], such as deploy@db.internal:2222. Put IPv6 in brackets.',
    )
    .describe("[user@]host[:port]. The user defaults to your own, and the port to 22."),
  identity_file: z.string().min(1).optional().describe("A private key on this machine, relative to this file."),
  host_key: z
    .string()
    .refine(parsePin, '"host_key" must be a public key line (ssh-ed25519 AAAA…) or its fingerprint (SHA256:…).')
    .optional()
    .describe("The server's public key, or its SHA256: fingerprint."),
  known_hosts_file: z.string().min(1).optional().describe("Used without host_key. Default ~/.ssh/known_hosts."),
});

function parseAddress(address: string): { user?: string; host: string; port: number } | undefined {
  const [, user, bracketed, plain, port = "22"] =
    /^(?:([^\s:/]+)@)?(?:\[([\w:.%]+)\]|([\w.-]+))(?::(\d{1,5}))?$/.exec(address.trim()) ?? [];
  const host = bracketed ?? plain;
  return host && Number(port) >= 1 && Number(port) <= 65535 ? { user, host, port: Number(port) } : undefined;
}

function locate(path: string, directory: string): string {
  return resolve(
    directory,
    path.replace(/^~(?=\/|$)/, () => homedir()),
  );
}

export async function checkFiles({ settings, directory }: EnvironmentDefinition<SshSettings>): Promise<StepProblem[]> {
  const problems: StepProblem[] = [];
  for (const key of ["identity_file", "known_hosts_file"] as const) {
    const given = settings[key];
    if (given === undefined) continue;
    const path = locate(given, directory);
    if ((await stat(path).catch(() => undefined))?.isFile()) continue;
    const message = `There is no file ${path}. Correct ${key}; a relative path starts in this file's folder.`;
    problems.push({ severity: "error", path: ["ssh", key], message });
  }
  return problems;
}

export function targetOf({ id, settings, directory }: EnvironmentDefinition<SshSettings>): Target {
  const address = parseAddress(settings.address);
  if (!address) throw new Error(`The address of ${id} must be [user@]host[:port], but it is "${settings.address}".`);
  return {
    id,
    ...address,
    user: address.user ?? userInfo().username,
    identityFile: settings.identity_file && locate(settings.identity_file, directory),
    hostKey: settings.host_key,
    knownHostsFile: locate(settings.known_hosts_file ?? "~/.ssh/known_hosts", directory),
  };
}
