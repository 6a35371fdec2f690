import type { Pause } from "@stepgate/engine";
import type { Command } from "commander";
import { commandLine } from "../global-options.js";
import { time } from "../output/format.js";
import { type Line, paint } from "../output/line.js";

export function describePause({ pipeline, paused_by, paused_at, until, reason }: Pause): string {
  const subject = pipeline === null ? "All pipelines are" : `"${pipeline}" is`;
  const end = until === null ? "" : ` until ${time(until)}`;
  return `${subject} paused${end} (${paused_by === null ? "" : `by ${paused_by}, `}since ${time(paused_at)}): ${reason}`;
}

/** The pause, and the command that lifts it. */
export function pauseLines(command: Command, pause: Pause, lead = ""): Line[] {
  const lift = commandLine(command, "unpause", ...(pause.pipeline === null ? [] : [pause.pipeline]));
  return [[paint("yellow", lead + describePause(pause))], [paint("dim", "  To lift it: "), lift]];
}
