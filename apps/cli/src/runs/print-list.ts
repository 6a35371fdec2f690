import type { Engine, RunFilter, RunSummary } from "@stepgate/engine";
import type { Command } from "commander";
import { globalOptions } from "../global-options.js";
import { clip, statusWord, time } from "../output/format.js";
import { type Line, type Part, paint, textOf } from "../output/line.js";
import { stderr, stdout } from "../output/streams.js";
import { table } from "../output/table.js";
import { pauseLines } from "../pauses/describe.js";
import { runDuration } from "./print-result.js";

export interface ListOptions extends Omit<RunFilter, "parent_run_id"> {
  readonly parent?: string;
  readonly limit: number;
  readonly offset: number;
}

const HEADINGS = ["ID", "PIPELINE", "STATUS", "STARTED", "TOOK", "EVENT"];

export async function printList(
  engine: Engine,
  command: Command,
  { parent, limit, ...filter }: ListOptions,
): Promise<void> {
  const found = await engine.listRuns({ ...filter, parent_run_id: parent, limit: limit + 1 });
  const runs = found.slice(0, limit);
  if (globalOptions(command).json) return stdout.json(runs);
  for (const pause of await engine.listPauses()) stderr.lines(pauseLines(command, pause));
  if (runs.length === 0) return stderr.line("No runs were found.");
  stdout.lines(fittedTable(runs.map(toRow), stdout.isTerminal ? stdout.columns : 400));
  if (found.length > limit) stderr.line(paint("dim", `There are more. Add --offset ${filter.offset + limit}.`));
}

/** A narrow terminal loses the last columns, so that no row wraps. */
function fittedTable(rows: readonly Line[], width: number): Line[] {
  for (let columns = HEADINGS.length; ; columns -= 1) {
    const lines = table(
      HEADINGS.slice(0, columns),
      rows.map((row) => row.slice(0, columns)),
    ).map((line) => clip(line, width));
    if (columns === 3 || lines.every((line) => line.map(textOf).join("").length <= width)) return lines;
  }
}

function statusOf({ status, cleanup }: RunSummary): Part {
  if (cleanup === "failed") return paint("red", `${status}, cleanup failed`);
  return cleanup === "running" ? paint("yellow", `${status}, cleaning up`) : statusWord(status);
}

function toRow(run: RunSummary): Line {
  const name = `${run.parent_run_id ? "↳ " : ""}${run.pipeline_name}`;
  const summary = run.normalised_context.summary?.slice(0, 1000) ?? "";
  return [run.id, name, statusOf(run), time(run.triggered_at), runDuration(run), summary];
}
