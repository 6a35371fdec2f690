import type { RunLogEntry, RunRecord } from "@stepgate/engine";
import type { Client } from "../client/client.js";
import { mapInBatches } from "../in-batches.js";
import { paint } from "../output/line.js";
import { stderr } from "../output/streams.js";
import { listChildren, readLog, requireRun } from "../runs/read-tree.js";
import { inOrderOfEnding, type Progress } from "./progress.js";

/** A run as it stands, with the log entries and the children that have not been shown to their end. */
export interface Reading {
  readonly run: RunRecord;
  readonly log: readonly RunLogEntry[];
  readonly children: readonly Reading[];
}

/**
 * Feeds the progress by reading a run again and again, for an engine whose events cannot be heard. Reading changes
 * nothing, so one that fails half-way can be repeated with nothing lost or shown twice.
 */
export class TreeReader {
  readonly #lastSequence = new Map<string, number>();
  readonly #ended = new Set<string>();

  constructor(
    private readonly client: Client,
    private readonly progress: Progress,
  ) {}

  async read(id: string): Promise<Reading> {
    // First, so that if it has ended, all that it did is in what follows.
    const run = await requireRun(this.client, id);
    const [log, children] = await Promise.all([
      readLog(this.client, id, true, this.#lastSequence.get(id)),
      listChildren(this.client, id),
    ]);
    const unended = children.filter((child) => !this.#ended.has(child.id));
    return { run, log, children: await mapInBatches(unended, (child) => this.read(child.id)) };
  }

  /** Each step comes after its log and its children, as it did in the run. */
  show({ run, log, children }: Reading, showsLog: boolean): void {
    const { id: run_id, pipeline_name, stage } = run;
    const [entries, below] = [groupBy(showsLog ? log : [], ({ step }) => step), groupBy(children, parentStep)];
    const showPartsOf = (step: string | null): void => {
      for (const entry of entries.get(step) ?? []) this.#showEntry(run_id, entry);
      for (const child of below.get(step) ?? []) this.show(child, showsLog);
      entries.delete(step);
      below.delete(step);
    };
    this.progress.meet(run);
    for (const step of inOrderOfEnding(run.steps)) {
      showPartsOf(step.name);
      this.progress.onEvent({ type: "step", run_id, pipeline_name, stage, step });
    }
    for (const step of [...entries.keys(), ...below.keys()]) showPartsOf(step);
    this.progress.onEvent({ type: "run", run_id, run });
    const last = log.at(-1);
    if (last) this.#lastSequence.set(run_id, last.sequence);
    if (run.completed_at !== null && run.status !== "interrupted") this.#ended.add(run_id);
  }

  #showEntry(run_id: string, entry: RunLogEntry): void {
    const { level, message } = Object(entry.data);
    if (entry.type !== "log") this.progress.onEvent({ type: "log", run_id, entry });
    else if (level === "warn" || level === "error")
      stderr.line(paint(level === "warn" ? "yellow" : "red", `${level}: `), `${entry.step ?? "run"}: ${message}`);
  }
}

function parentStep({ run }: Reading): string | null {
  return run.parent_step;
}

function groupBy<Item, Key>(items: readonly Item[], keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const group = groups.get(keyOf(item));
    if (group) group.push(item);
    else groups.set(keyOf(item), [item]);
  }
  return groups;
}
