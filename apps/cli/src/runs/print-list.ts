import type { RunFilter, RunSummary } from "@stepgate/engine";
import type { Command } from "commander";
import type { Client } from "../client/client.js";
import { globalOptions } from "../global-options.js";
import { clip, statusWord, time } from "../output/format.js";
import { type Line, type Part, paint, textOf } from "../output/line.js";
import { nextPageLine } from "../output/next-page.js";
import { stderr, stdout } from "../output/streams.js";
import { table } from "../output/table.js";
import { pauseLines } from "../pauses/describe.js";
import { runDuration } from "./print-result.js";

export interface ListOptions extends Omit<RunFilter, "parent_run_id" | "q"> {
  readonly parent?: string;
  readonly search?: string;
  readonly limit: number;
  readonly offset: number;
}

const HEADINGS = ["ID", "PIPELINE", "STATUS", "STARTED", "TOOK", "SEVERITY", "LABELS", "EVENT"] as const;
type Heading = (typeof HEADINGS)[number];
type Row = Readonly<Record<Heading, Part>>;

/** In the order in which a narrow terminal loses them, so that no row wraps. */
const SPARE: readonly Heading[] = ["TOOK", "LABELS", "EVENT", "SEVERITY", "STARTED"];
/** The labels that best tell runs apart. Others follow in the event's own order. */
const MAIN_LABELS = ["service", "environment", "env"];
const LABELS_WIDTH = 44;

export async function printList(
  client: Client,
  command: Command,
  { parent, search, limit, ...filter }: ListOptions,
): Promise<void> {
  const found = await client.listRuns({ ...filter, parent_run_id: parent, q: search, limit: limit + 1 });
  const runs = found.slice(0, limit);
  if (globalOptions(command).json) stdout.json(runs);
  else {
    for (const pause of await client.listPauses()) stderr.lines(pauseLines(command, pause));
    if (runs.length === 0) return stderr.line("No runs were found.");
    stdout.lines(fittedTable(runs.map(toRow), stdout.isTerminal ? stdout.columns : 400));
  }
  const last = runs.at(-1);
  const reachedBy = [filter.offset > 0 && "--offset", filter.cursor && "--cursor"].filter(Boolean).join(" and ");
  if (last && found.length > limit) stderr.line(...nextPageLine(last.id, reachedBy));
}

function fittedTable(rows: readonly Row[], width: number): Line[] {
  const used = HEADINGS.filter((heading) => rows.some((row) => textOf(row[heading]) !== ""));
  for (let lost = 0; ; lost += 1) {
    const headings = used.filter((heading) => !SPARE.slice(0, lost).includes(heading));
    const cells = rows.map((row) => headings.map((heading) => row[heading]));
    const lines = table(headings, cells).map((line) => clip(line, width));
    if (lost === SPARE.length || lines.every((line) => line.map(textOf).join("").length <= width)) return lines;
  }
}

function statusOf({ status, cleanup }: RunSummary): Part {
  if (cleanup === "failed") return paint("red", `${status}, cleanup failed`);
  return cleanup === "running" ? paint("yellow", `${status}, cleaning up`) : statusWord(status);
}

function mainLabels(labels: Readonly<Record<string, string>>): string {
  const names = new Set([...MAIN_LABELS.filter((name) => Object.hasOwn(labels, name)), ...Object.keys(labels)]);
  names.delete("severity");
  let text = "";
  for (const name of names) {
    const longer = `${text} ${name}=${labels[name]}`.trimStart();
    if (longer.length > LABELS_WIDTH) return text || shorten(longer, LABELS_WIDTH);
    text = longer;
  }
  return text;
}

function shorten(text: string, width: number): string {
  return clip([text], width).map(textOf).join("");
}

function toRow(run: RunSummary): Row {
  const { severity, labels, summary } = run.normalised_context;
  return {
    ID: run.id,
    PIPELINE: `${run.parent_run_id ? "↳ " : ""}${run.pipeline_name}${run.replay_of ? " (replay)" : ""}`,
    STATUS: statusOf(run),
    STARTED: time(run.triggered_at),
    TOOK: runDuration(run),
    SEVERITY: severity === "critical" ? paint("red", severity) : shorten(severity ?? "", 20),
    LABELS: paint("dim", mainLabels(labels)),
    EVENT: summary?.slice(0, 1000) ?? "",
  };
}
