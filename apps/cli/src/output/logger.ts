import type { Logger, LogLevel } from "@stepgate/core";
import { paint, type Tone } from "./line.js";
import { stderr } from "./streams.js";

const LEVELS: readonly LogLevel[] = ["debug", "info", "warn", "error"];
const TONES: Readonly<Record<LogLevel, Tone>> = { debug: "dim", info: "cyan", warn: "yellow", error: "red" };

/** Writes to stderr. The level is asked for each time, because the config that sets it is read with this logger. */
export function createLogger(leastLevel: () => LogLevel): Logger {
  const at =
    (level: LogLevel): Logger[LogLevel] =>
    (message: string, fields: Record<string, unknown> = {}): void => {
      if (LEVELS.indexOf(level) < LEVELS.indexOf(leastLevel())) return;
      const [first = "", ...rest] = message.trimEnd().split(/\r?\n/);
      const details = Object.entries(fields)
        .filter(([, value]) => value !== undefined && value !== null)
        .map(([key, value]) => ` ${key}=${typeof value === "object" ? JSON.stringify(value) : String(value)}`);
      // Later lines are indented, so that a message cannot pass for another.
      stderr.lines([
        [paint(TONES[level], `${level}: `), first, paint("dim", details.join(""))],
        ...rest.map((line) => ["  ", line]),
      ]);
    };
  return { debug: at("debug"), info: at("info"), warn: at("warn"), error: at("error") };
}
