import { spawnSync } from "node:child_process";
import { chmodSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { tempDirectory } from "@stepgate/test-support";

const PROGRAMS = ["tail", "tailx", "ctl", "other"];
/** Their names would do harm if bash read what a glob gives as a command. */
const FILES = ["a.log", "b c.log", "status", "other", "x[$(other)]", "y;other", "z>made", "`other`", "logs/app.log"];
const BASH = spawnSync("sh", ["-c", "command -v bash"], { encoding: "utf8" }).stdout.trim();

/**
 * Runs commands as the bash tool does, in a folder of their own, where PATH holds only stand-ins that record their
 * arguments. Give it no command that could spell a path out of that folder.
 */
export function realBash() {
  const root = tempDirectory();
  const [bin, cwd, log] = ["bin", "work", "log"].map((name) => join(root, name));
  mkdirSync(bin);
  for (const name of PROGRAMS) {
    writeFileSync(join(bin, name), `#!/bin/sh\nprintf '%s\\0' "$#" ${name} "$@" >> '${log}'\n`);
    chmodSync(join(bin, name), 0o755);
  }
  const reset = () => {
    rmSync(cwd, { recursive: true, force: true });
    mkdirSync(join(cwd, "logs"), { recursive: true });
    for (const name of FILES) writeFileSync(join(cwd, name), "kept");
  };
  const look = () =>
    readdirSync(cwd, { recursive: true })
      .map((name) => `${name} ${statSync(join(cwd, name)).size}`)
      .join("\n");
  reset();
  const untouched = look();

  return (command: string) => {
    writeFileSync(log, "");
    const env = { PATH: bin, HOME: cwd, TMPDIR: cwd, LANG: "C.UTF-8" };
    // It returns once every process that holds the pipe has ended, background ones too.
    const { stdout } = spawnSync(BASH, ["--norc", "-c", `exec 2>&1; ${command}`], {
      cwd,
      env,
      input: "",
      timeout: 20_000,
    });
    const fields = readFileSync(log, "utf8").split("\0").slice(0, -1);
    const started: string[][] = [];
    while (fields.length > 0) {
      const count = Number(fields.shift());
      started.push(fields.splice(0, count + 1));
    }
    const wrote = look() !== untouched;
    if (wrote) reset();
    // The stand-ins print nothing, so any output is from bash, such as for a program that it did not find.
    return { started, wrote, output: String(stdout) };
  };
}
