import { isAbsolute, relative } from "node:path";
import type { Path, Problem } from "@stepgate/core";
import type { Settings } from "@stepgate/engine";
import { HttpError } from "../api/http-error.js";

/** A problem as the API sends it. */
export interface Finding {
  readonly loc: Path;
  readonly msg: string;
  readonly file: string;
  readonly line: number;
  readonly column: number;
}

export interface Findings {
  readonly errors: readonly Finding[];
  readonly warnings: readonly Finding[];
}

export function showFile(file: string, { config_directory }: Settings): string {
  return isAbsolute(file) ? relative(config_directory, file) : file;
}

export function toFindings(problems: readonly Problem[], settings: Settings): Findings {
  const of = (wanted: Problem["severity"]): Finding[] =>
    problems
      .filter(({ severity }) => severity === wanted)
      .map(({ path, message, file, line, column }) => ({
        loc: path,
        msg: message,
        file: showFile(file, settings),
        line,
        column,
      }));
  return { errors: of("error"), warnings: of("warning") };
}

export function refusal(
  type: "validation" | "reload_failed",
  errors: readonly Finding[],
  lead = "",
  more: object = {},
): HttpError {
  const lines = errors.slice(0, 20).map(({ file, line, column, msg }) => `${file}:${line}:${column}: ${msg}`);
  return new HttpError(400, { type, message: [lead, ...lines].filter(Boolean).join("\n"), errors, ...more });
}

/** Without the line, and without naming which pipeline met a library step's problem first: an edit can move both. */
export function identityOf({ severity, file, path, message }: Problem): string {
  return JSON.stringify([severity, file, path, message.replace(/ \(As used in .*$/, "")]);
}
