import type { Logger, LogLevel } from "@stepgate/core";
import { messageOf, reportErrorsTo } from "../errors.js";
import { asJson, asText, createLogger, type LogEntry } from "../output/logger.js";
import { stderr, stdout } from "../output/streams.js";

type Mask = (text: string) => string;

export interface ServiceLog extends Logger {
  /** Takes `logging.format` from the file. */
  readFormat(configFile: string | undefined): Promise<void>;
  maskWith(mask: Mask): void;
  /** Says on stdout that the process is ready. Programs wait for this, so as text it has no time in front. */
  announce(message: string, facts: Record<string, unknown>, wantsJson?: boolean): void;
}

/** The log of `serve` and `worker`. From now on it also gets fatal errors and Node's warnings. */
export function openServiceLog(leastLevel: () => LogLevel): ServiceLog {
  let mask: Mask = (text) => text;
  let json: Record<"stdout" | "stderr", (entry: LogEntry) => void> | undefined;

  function write({ level, message, fields }: LogEntry): void {
    const entry = { level, message: mask(message), fields: fields && maskFields(fields, mask) };
    if (json) json.stderr(entry);
    else stderr.lines(asText(entry, new Date()));
  }

  const logger = createLogger(leastLevel, write);
  reportErrorsTo((message) => logger.error(message.replace(/^(.*?:\d+:\d+:) error:/gm, "$1")));
  // Under --no-warnings, Node has no listener of its own.
  if (process.listenerCount("warning") > 0)
    process.removeAllListeners("warning").on("warning", (warning) => logger.warn(`${warning}`));

  return {
    ...logger,
    async readFormat(configFile) {
      if (configFile === undefined || !(await asksForJson(configFile))) return;
      json = {
        stdout: keepToJson(process.stdout, (text) => ({ level: "info", message: mask(text) })),
        stderr: keepToJson(process.stderr, (text) => ({ level: "warn", message: mask(text) })),
      };
    },
    maskWith(given) {
      mask = given;
    },
    announce(message, facts, wantsJson) {
      if (json) json.stdout({ level: "info", message, fields: facts });
      else if (wantsJson) stdout.json(facts);
      else stdout.line(message);
    },
  };
}

/** Reads this key alone, so that the errors in the rest of the config are logged in its format too. */
async function asksForJson(file: string): Promise<boolean> {
  const [{ readYamlFile }, { expandEnv }] = await Promise.all([
    import("@stepgate/yaml-file"),
    import("@stepgate/core/template"),
  ]);
  const written = String(Object((await readYamlFile(file)).value).logging?.format);
  try {
    return expandEnv(written, process.env).trim().toLowerCase() === "json";
  } catch {
    return false;
  }
}

/** Turns whatever else is written to the stream, such as a library's `console.log`, into entries. Gives its writer. */
function keepToJson(stream: NodeJS.WriteStream, entryOf: (text: string) => LogEntry): (entry: LogEntry) => void {
  const write = stream.write.bind(stream);
  const lineOf = (entry: LogEntry): string => `${asJson(entry, new Date())}\n`;
  stream.write = (chunk: string | Uint8Array, ...rest: unknown[]): boolean => {
    const text = typeof chunk === "string" ? chunk : Buffer.from(chunk).toString();
    const done = rest.find((argument) => typeof argument === "function") as (() => void) | undefined;
    return write(text.trim() && lineOf(entryOf(text)), done);
  };
  return (entry) => void write(lineOf(entry));
}

/** Also makes them plain data, so that no field can keep an entry from being written. */
function maskFields(fields: Readonly<Record<string, unknown>>, mask: Mask): Record<string, unknown> {
  const plain = (_key: string, value: unknown): unknown =>
    typeof value === "string" || typeof value === "bigint" || value instanceof Error ? mask(messageOf(value)) : value;
  try {
    return { ...JSON.parse(JSON.stringify(fields, plain)) };
  } catch {
    return { unreadable: "The value is not plain data" };
  }
}
