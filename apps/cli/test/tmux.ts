import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { findProgram, tempDirectory } from "@stepgate/test-support";
import { expect, onTestFinished } from "vitest";
import { BIN, PATIENCE } from "./harness.js";

export const TMUX = findProgram("tmux", "apt-get install tmux");

/** Runs the command in a tmux server of its own, whose pane stays after it has ended. */
export function inTmux(args: string[], cwd: string, env: Record<string, string>) {
  const folder = tempDirectory({ "tmux.conf": "set -g remain-on-exit on\n" });
  const { STEPGATE_TOKEN, STEPGATE_URL, TMUX: _, ...inherited } = process.env;
  const tmux = (words: string[], input?: string) =>
    execFileSync(TMUX as string, ["-u", "-S", join(folder, "s"), "-f", join(folder, "tmux.conf"), ...words], {
      env: { ...inherited, ...env },
      encoding: "utf8",
      input,
    });
  const script = '"$@"; echo "exit $?"; stty -a';
  tmux(["new-session", "-d", "-x160", "-y100", "-c", cwd, "sh", "-c", script, "sh", process.execPath, BIN, ...args]);
  onTestFinished(() => void tmux(["kill-server"]));
  const screen = () => tmux(["capture-pane", "-p", "-J", "-S", "-"]).replace(/ +$/gm, "").trimEnd();
  return {
    screen,
    shows: (text: string | RegExp) => expect.poll(screen, PATIENCE).toMatch(text),
    press: (key: string) => tmux(["send-keys", key]),
    type: (text: string) => tmux(["send-keys", "-l", text]),
    paste(text: string) {
      tmux(["load-buffer", "-"], text);
      tmux(["paste-buffer", "-p"]);
    },
  };
}
