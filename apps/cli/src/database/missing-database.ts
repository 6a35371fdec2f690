import { statSync } from "node:fs";
import type { EngineOptions } from "@stepgate/engine";
import type { Command } from "commander";
import { CommandError } from "../errors.js";
import { paint } from "../output/line.js";
import { stderr } from "../output/streams.js";
import { serverOf } from "../remote/url-option.js";
import { configFileOf } from "../with-engine.js";

/** With no config, `serve` would use these. */
const SIGNS_OF_A_PROJECT = [".stepgate/runs.db", "pipelines"];
const FIX = "Name the project with --config FILE, or its server with --url URL.";

/**
 * For a command that only reads or changes what is stored. In a folder with no project it warns, and gives an empty
 * database in memory, since a new file would pass for a project from then on.
 */
export function withoutNewDatabase(command: Command, fix: string = FIX): EngineOptions {
  if (!isMissing(command)) return {};
  stderr.line(paint("yellow", "warn: "), `${describeMissing()}. ${fix}`);
  return { config: { database: { url: "sqlite::memory:" } } };
}

/** For an act that would seem to succeed on an empty database. */
export function requireDatabase(command: Command, outcome: string): void {
  if (!serverOf(command) && isMissing(command)) throw new CommandError(`${describeMissing()}, so ${outcome}. ${FIX}`);
}

function describeMissing(): string {
  return `There is no config.yaml and no database in ${process.cwd()}`;
}

function isMissing(command: Command): boolean {
  if (configFileOf(command) !== undefined) return false;
  try {
    return !SIGNS_OF_A_PROJECT.some((path) => statSync(path, { throwIfNoEntry: false }));
  } catch {
    // It may be another user's. Opening it reports the cause.
    return false;
  }
}
