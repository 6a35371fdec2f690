import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

export const OPENCLAW_VERSION: string = process.env.OPENCLAW_VERSION ?? "2026.9.6";
const NODE_VERSION = "24.16.0";
const CACHE: string = join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "stepgate-interop");

export const NODE_PATH: string = join(CACHE, `node-${NODE_VERSION}`, "node_modules/node/bin/node");
export const OPENCLAW_PATH: string = join(CACHE, `openclaw-${OPENCLAW_VERSION}`, "node_modules/openclaw/openclaw.mjs");

/** Vitest's global setup: installs OpenClaw, and a Node that it supports, unless the cache has them. */
export function setup(): void {
  // The `node` package fetches its platform's binary in an install script. OpenClaw sets itself up on first use.
  install("node", NODE_VERSION, []);
  install("openclaw", OPENCLAW_VERSION, ["--ignore-scripts"]);
}

function install(name: string, version: string, flags: string[]): void {
  const folder = join(CACHE, `${name}-${version}`);
  // npm writes its lockfile last, so an install that was cut short is done again.
  if (existsSync(join(folder, "package-lock.json"))) return;
  console.log(`Installing ${name}@${version} into ${folder}`);
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "package.json"), '{"private": true}\n');
  const options = ["--prefix", folder, "--no-audit", "--no-fund", "--loglevel=error", ...flags];
  execFileSync("npm", ["install", ...options, `${name}@${version}`], { cwd: folder, stdio: "inherit" });
}
