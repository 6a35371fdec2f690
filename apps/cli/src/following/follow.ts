import { setTimeout as sleep } from "node:timers/promises";
import type { Logger, LogLevel } from "@stepgate/core";
import { takesDecision } from "@stepgate/core/host";
import type { Engine, EngineEvent, EngineOptions, RunRecord, StartedRun } from "@stepgate/engine";
import type { Command } from "commander";
import { Asker } from "../approvals/asker.js";
import { CommandError, codeOf, messageOf } from "../errors.js";
import { EXIT } from "../exit-codes.js";
import { paint } from "../output/line.js";
import { createLogger } from "../output/logger.js";
import { stderr } from "../output/streams.js";
import { printResult } from "../runs/print-result.js";
import { withEngine } from "../with-engine.js";
import { isOtherWait, otherWaitLines } from "./describe-wait.js";
import { Progress } from "./progress.js";
import { handleSignals } from "./signals.js";

const POLL_MS = 250;

type Begun = RunRecord & Partial<StartedRun>;

export interface FollowRequest {
  /** False to return once the run can only wait. */
  readonly wait: boolean;
  readonly engineOptions?: EngineOptions;
  /** Does what may be given up without a trace, and gives the call that sets the run going. */
  prepare(engine: Engine): Promise<() => Promise<Begun>>;
}

/** Sets a run going, shows it live, and prints how it ended. */
export async function followRun(command: Command, { wait, engineOptions, prepare }: FollowRequest): Promise<void> {
  let level: LogLevel = "warn";
  const outcome = await withEngine(
    command,
    async (engine) => {
      level = engine.settings.logging.level;
      return follow(engine, command, await prepare(engine), wait);
    },
    { ...engineOptions, logger: besideProgress(createLogger(() => level)) },
  );
  const run = outcome.record ?? (await withEngine(command, (engine) => engine.getRun(outcome.id)));
  if (!run) throw new CommandError(`Run ${outcome.id} is gone, since the database was in memory.`, EXIT.failed);
  printResult(command, run);
}

/** The record is missing if the engine was shut down first. */
async function follow(
  engine: Engine,
  command: Command,
  begin: () => Promise<Begun>,
  wait: boolean,
): Promise<{ id: string; record?: RunRecord }> {
  const progress = new Progress();
  const asker = new Asker(engine, command, progress.showPrompt, wait);
  const done = new AbortController();
  let early: EngineEvent[] | undefined = [];
  engine.subscribe((event) => {
    if (early) early.push(event);
    else if (!done.signal.aborted) progress.onEvent(event);
  });
  const beginning = begin();
  watchSignals(engine, beginning, asker);
  const run = await beginning;
  introduce(run);
  if (run.duplicate) return { id: run.id, record: run };
  if (run.completed_at === null) progress.catchUp(run);
  for (const event of early) progress.onEvent(event);
  early = undefined;

  const shown = new Set<string>();
  const showWaits = async (): Promise<void> => {
    const waits = await engine.listWaits({ run_id: run.id });
    for (const other of waits) {
      if (!isOtherWait(other) || shown.has(other.token)) continue;
      shown.add(other.token);
      stderr.lines(otherWaitLines(other, engine.settings.server));
    }
    asker.update(waits.filter(takesDecision));
  };
  /** Finds what other processes did. It ends only for a run that is queued when the user will not wait. */
  const poll = async (): Promise<RunRecord> => {
    for (;;) {
      await sleep(POLL_MS, undefined, { signal: done.signal });
      // The wait for the run reports a failing database.
      const record = await engine.getRun(run.id).catch(() => undefined);
      if (record?.status === "queued" && !wait) return record;
      if (record) progress.catchUp(record);
      await showWaits().catch(() => {});
    }
  };
  try {
    const record = await Promise.race([engine.waitForRun(run.id, { until: wait ? "ended" : "waiting" }), poll()]);
    if (record.completed_at === null || !wait) await showWaits();
    else asker.update([]);
    progress.catchUp(record);
    return { id: run.id, record };
  } catch (error) {
    if (codeOf(error) === "engine_closed") return { id: run.id };
    throw error;
  } finally {
    done.abort();
    asker.stop();
    progress.stop();
  }
}

function introduce({ id, pipeline_name, stage, status, completed_at, duplicate, queued_behind }: Begun): void {
  stderr.line(paint("bold", pipeline_name), paint("dim", `  run ${id}`));
  if (duplicate) stderr.line("This event is a duplicate of the one that started this run, so no new run began.");
  else if (completed_at !== null) return;
  else if (stage === "testing")
    stderr.line(
      paint("yellow", "In testing: "),
      'steps do run and act, but notifications are only logged until "stage: production".',
    );
  if (!duplicate && status === "queued")
    stderr.line(queued_behind ? `Queued behind run ${queued_behind}, which has the same concurrency_key.` : "Queued.");
}

function watchSignals(engine: Engine, beginning: Promise<Begun>, asker: Asker): void {
  const graceSeconds = engine.settings.server.shutdown_grace_seconds;
  const complain = (error: unknown): void => {
    if (codeOf(error) !== "engine_closed") stderr.line(paint("red", "error: "), messageOf(error));
  };
  handleSignals({
    async cancel(): Promise<void> {
      asker.stop();
      stderr.line(paint("yellow", "Cancelling. "), "Press Ctrl-C again to exit at once.");
      const run = await beginning.catch(() => undefined);
      if (run && !run.duplicate) await engine.cancel(run.id, "Cancelled with Ctrl-C.").catch(complain);
    },
    shutDown(): void {
      asker.stop();
      stderr.line(paint("yellow", "Shutting down. "), `Steps in progress have ${graceSeconds} s to finish.`);
      engine.close({ graceSeconds }).catch(complain);
    },
  });
}

/** Leaves out what the progress already shows: the run's id, and that a step was skipped. */
function besideProgress(logger: Logger): Logger {
  const at =
    (level: LogLevel): Logger[LogLevel] =>
    (message: string, { run_id: _runId, step, ...fields }: Record<string, unknown> = {}): void => {
      if (!message.startsWith(`Step "${step}" is skipped.`))
        logger[level](step ? `${step}: ${message}` : message, fields);
    };
  return { debug: at("debug"), info: at("info"), warn: at("warn"), error: at("error") };
}
