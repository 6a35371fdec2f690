import { readDecidedCase } from "@stepgate/autonomy";
import type { EngineEvent, RunRecord, RunSummary, StepRecord } from "@stepgate/engine";
import { isInForeground } from "../output/foreground.js";
import { clip, duration, score, statusMark, statusWord, stepSummary } from "../output/format.js";
import { type Line, paint } from "../output/line.js";
import { stderr } from "../output/streams.js";
import { comingVerdict, FAILED_CLEANUP } from "../runs/describe-cleanup.js";
import { describeLogEntry } from "./describe-log.js";

const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const FRAME_MS = 100;
const NAME_WIDTH = 20;
const PLAIN_WIDTH = 400;

/** Shows a run and its children on stderr: a line for each step that ends and, on a terminal, those in progress. */
export class Progress {
  /** What goes before the names of a child run's steps. */
  readonly #prefixes = new Map<string, string>();
  readonly #shown = new Set<string>();
  readonly #lastTries = new Map<string, string>();
  readonly #active = new Map<string, { readonly label: string; readonly step: StepRecord }>();
  readonly #timer = stderr.isTerminal ? setInterval(() => this.#draw(), FRAME_MS).unref() : undefined;
  #prompt: Line = [];

  onEvent(event: EngineEvent): void {
    if (event.type === "step") this.#onStep(event.run_id, event.step);
    else if (event.type === "run") {
      const { id, completed_at } = event.run;
      this.meet(event.run);
      if (completed_at) for (const key of this.#active.keys()) if (key.startsWith(id)) this.#active.delete(key);
      this.#onCleanup(event.run);
    } else if (event.type === "log" && event.entry.type !== "log") {
      // Log lines come through the logger, which knows the level to show.
      const text = describeLogEntry(event.entry);
      const label = paint("dim", `  ${this.#label(event.run_id, event.entry.step)}: `);
      if (text && event.entry.type === "answer") stderr.line(label, text);
      else if (text) stderr.line(...fit([label, paint("dim", text)]));
    }
  }

  /** Learns where a run stands in the tree, so that its steps can be named. */
  meet({ id, parent_run_id, parent_step }: RunSummary): void {
    if (parent_run_id) this.#prefixes.set(id, `${this.#label(parent_run_id, parent_step)} › `);
  }

  /** Shows the steps that ended earlier or in another process. */
  catchUp(run: RunRecord): void {
    const { id, steps } = run;
    for (const step of inOrderOfEnding(steps)) {
      if (isActive(step)) this.#onTry(id, step);
      else this.#onStep(id, step);
    }
    this.#onCleanup(run);
  }

  readonly showPrompt = (prompt: Line): void => {
    this.#prompt = prompt;
    this.#draw();
  };

  stop(): void {
    clearInterval(this.#timer);
    this.#active.clear();
    this.showPrompt([]);
  }

  #label(runId: string, step: string | null): string {
    return `${this.#prefixes.get(runId) ?? ""}${step ?? ""}`;
  }

  #isNew(state: string): boolean {
    if (this.#shown.has(state)) return false;
    this.#shown.add(state);
    return true;
  }

  /** The followed run's own failure is part of its result. */
  #onCleanup({ id, cleanup, verdict }: RunSummary): void {
    const prefix = this.#prefixes.get(id) ?? "";
    if (verdict && this.#isNew(`${id} cleanup`)) stderr.line(...comingVerdict(verdict, prefix));
    if (prefix && cleanup === "failed" && this.#isNew(`${id} cleanup failed`))
      stderr.line(prefix, FAILED_CLEANUP, paint("dim", `run ${id}`));
  }

  /** A poll gets a line each time that its result changes. */
  #onTry(runId: string, { name, status, rounds, reason }: StepRecord): void {
    const key = `${runId} ${name}`;
    if (status !== "waiting" || reason === null || this.#lastTries.get(key) === reason) return;
    this.#lastTries.set(key, reason);
    stderr.line(
      ...fit([paint("cyan", "… "), `${this.#label(runId, name)}, try ${rounds ?? 1}. `, paint("dim", reason)]),
    );
  }

  #onStep(runId: string, step: StepRecord): void {
    const key = `${runId} ${step.name}`;
    const label = this.#label(runId, step.name);
    if (isActive(step)) this.#active.set(key, { label, step });
    else this.#active.delete(key);
    this.#onTry(runId, step);
    if (step.status === "waiting" || (isActive(step) && stderr.isTerminal)) return;
    if (!this.#isNew(`${key} ${step.status}`)) return;
    if (isActive(step)) stderr.line(statusWord(step.status, 12), label);
    else stderr.lines(endedLines(label, step));
  }

  #draw(): void {
    if (!isInForeground()) {
      stderr.setFooter([]);
      return;
    }
    const now = Date.now();
    const frame = SPINNER[Math.floor(now / FRAME_MS) % SPINNER.length] ?? "";
    // While a question is up, nothing moves unless something else is at work.
    const all = [...this.#active.values()].filter(({ step }) => this.#prompt.length === 0 || step.status === "running");
    const room = Math.max(1, Math.min(8, stderr.rows - 4));
    const lines: Line[] = all.slice(0, room).map(({ label, step }) => {
      const seconds = Math.floor((now - Date.parse(step.executed_at)) / 1000);
      const waiting = step.reason === null ? "waiting" : `waiting after try ${step.rounds ?? 1}`;
      const note = step.status === "waiting" ? waiting : seconds > 0 ? `${seconds} s` : "";
      const mark = step.status === "waiting" ? statusMark("waiting") : paint("cyan", frame);
      return [mark, ` ${label.padEnd(NAME_WIDTH)}  `, paint("dim", note)];
    });
    if (all.length > room) lines.push([paint("dim", `  and ${all.length - room} more`)]);
    stderr.setFooter(lines, this.#prompt);
  }
}

/** A group ends after its branches, though it is listed before them. */
export function inOrderOfEnding(steps: readonly StepRecord[]): StepRecord[] {
  const order = ({ index, group }: StepRecord): number => (group === null ? index + 999.5 : index);
  return steps.toSorted((a, b) => order(a) - order(b));
}

function isActive({ status }: StepRecord): boolean {
  return status === "running" || status === "waiting";
}

/** The evidence of an approval that decided by itself gets a line of its own, where it is not cut. */
function endedLines(label: string, step: StepRecord): Line[] {
  const decided = step.copied ? undefined : readDecidedCase(step.raw_response);
  const line = endedLine(
    label,
    step,
    decided?.isAlone ? "Approved by autonomy, with no person asked." : stepSummary(step),
  );
  if (!decided) return [line];
  return [line, [paint("dim", `  ${label}: ${decided.whyAsked || step.parsed_output?.comment}`)]];
}

function endedLine(label: string, step: StepRecord, summary: string): Line {
  const { status, trust_report: report, duration_ms, copied } = step;
  const trust = report ? score(report.trust) : "";
  const took = copied ? "copied" : duration_ms === null || status === "skipped" ? "" : duration(duration_ms);
  const line: Line = [
    ...(stderr.isTerminal ? [statusMark(status), " "] : [statusWord(status, 12)]),
    `${label.padEnd(NAME_WIDTH)}  `,
    paint(report?.passed === false ? "yellow" : "dim", trust.padEnd(4)),
    paint("dim", ` ${took.padStart(6)}  `),
    ...(stderr.isTerminal && status !== "completed" ? [statusWord(status), summary && ": "] : []),
    summary,
  ];
  // An error ends with its fix, so it is never cut.
  return step.error === null ? fit(line) : line;
}

function fit(line: Line): Line {
  return clip(line, stderr.isTerminal ? stderr.columns : PLAIN_WIDTH);
}
