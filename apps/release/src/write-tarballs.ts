import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { publint } from "publint";
import { formatMessage } from "publint/utils";
import { publishedPackages, ROOT } from "./workspace.js";

export interface Tarball {
  readonly name: string;
  readonly filename: string;
}

/** Packs what is built. pnpm turns `workspace:` ranges into real ones, and adds the licence. */
export function writeTarballs(destination: string): Tarball[] {
  const filters = publishedPackages().flatMap(({ manifest }) => ["--filter", manifest.name]);
  const pnpm = join(ROOT, "node_modules/pnpm/bin/pnpm.cjs");
  const args = [pnpm, ...filters, "pack", "--json", "--pack-destination", destination];
  return JSON.parse(execFileSync(process.execPath, args, { cwd: ROOT, encoding: "utf8" }));
}

/** publint's errors and warnings. */
export async function lintTarball(filename: string): Promise<string[]> {
  const tarball = new Uint8Array(readFileSync(filename)).buffer;
  const { messages, pkg } = await publint({ pack: { tarball }, level: "warning" });
  return messages.map((message) => formatMessage(message, pkg) ?? message.code);
}
