import type { Logger, LogLevel } from "@stepgate/core";
import { type Line, paint, type Tone, UNPRINTABLE, unicodeEscape } from "./line.js";
import { stderr } from "./streams.js";

export interface LogEntry {
  readonly level: LogLevel;
  readonly message: string;
  readonly fields?: Readonly<Record<string, unknown>>;
}

const LEVELS: readonly LogLevel[] = ["debug", "info", "warn", "error"];
const TONES: Readonly<Record<LogLevel, Tone>> = { debug: "dim", info: "cyan", warn: "yellow", error: "red" };

/** The level is asked for each time, because the config that sets it is read with this logger. */
export function createLogger(
  leastLevel: () => LogLevel,
  write = (entry: LogEntry): void => stderr.lines(asText(entry)),
): Logger {
  const at =
    (level: LogLevel): Logger[LogLevel] =>
    (message: string, fields?: Record<string, unknown>): void => {
      if (LEVELS.indexOf(level) >= LEVELS.indexOf(leastLevel())) write({ level, message, fields });
    };
  return { debug: at("debug"), info: at("info"), warn: at("warn"), error: at("error") };
}

export function asText({ level, message, fields = {} }: LogEntry, time?: Date): Line[] {
  const [first = "", ...rest] = message.trimEnd().split(/\r?\n/);
  const details = Object.entries(fields)
    .filter(([, value]) => value !== undefined && value !== null)
    .map(([key, value]) => ` ${key}=${typeof value === "object" ? JSON.stringify(value) : String(value)}`);
  const stamp = paint("dim", time ? `${time.toISOString()} ` : "");
  // Later lines are indented, so that a message cannot pass for another.
  return [
    [stamp, paint(TONES[level], `${level}: `), first, paint("dim", details.join(""))],
    ...rest.map((line) => ["  ", line]),
  ];
}

/** One line. A field whose name is taken gets an underscore in front. */
export function asJson({ level, message, fields = {} }: LogEntry, time: Date): string {
  const record = new Map<string, unknown>(Object.entries({ time, level, message: message.trimEnd() }));
  for (const [key, value] of Object.entries(fields)) {
    let name = key;
    while (record.has(name)) name = `_${name}`;
    record.set(name, value);
  }
  return JSON.stringify(Object.fromEntries(record)).replace(UNPRINTABLE, unicodeEscape);
}
