import { setTimeout as sleep } from "node:timers/promises";
import type { Logger, LogLevel } from "@stepgate/core";
import { takesDecision } from "@stepgate/core/host";
import type { Engine, EngineEvent, EngineOptions, PipelineDefinition, RunRecord, StartedRun } from "@stepgate/engine";
import type { Command } from "commander";
import { Asker } from "../approvals/asker.js";
import { CommandError, codeOf, messageOf } from "../errors.js";
import { EXIT } from "../exit-codes.js";
import { paint } from "../output/line.js";
import { createLogger } from "../output/logger.js";
import { stderr } from "../output/streams.js";
import { pauseLines } from "../pauses/describe.js";
import { findHolds } from "../pauses/holds.js";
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
  /** Whether the run is cancelled already, so that Ctrl-C only stops following it. */
  readonly isCancelled?: boolean;
  readonly engineOptions?: EngineOptions;
  /** Does what may be given up without a trace, and gives the call that sets the run going. */
  prepare(engine: Engine): Promise<() => Promise<Begun>>;
}

/** Sets a run going, shows it live, and prints how it ended. */
export async function followRun(command: Command, request: FollowRequest): Promise<RunRecord> {
  const { engineOptions, prepare } = request;
  let level: LogLevel = "warn";
  const outcome = await withEngine(
    command,
    async (engine) => {
      level = engine.settings.logging.level;
      const { id, record } = await follow(engine, command, await prepare(engine), request);
      return { id, read: record && (await withDefinition(engine, record).catch(() => undefined)) };
    },
    { ...engineOptions, logger: besideProgress(createLogger(() => level)) },
  );
  const { run, definition } =
    outcome.read ??
    (await withEngine(command, async (engine) => withDefinition(engine, await engine.getRun(outcome.id))));
  if (!run) throw new CommandError(`Run ${outcome.id} is gone, since the database was in memory.`, EXIT.failed);
  await printResult(command, run, definition);
  return run;
}

async function withDefinition(
  engine: Engine,
  run: RunRecord | undefined,
): Promise<{ run?: RunRecord; definition?: PipelineDefinition }> {
  return { run, definition: run && (await engine.getRunPipeline(run.id)) };
}

/** The record is missing if the engine was shut down first. */
async function follow(
  engine: Engine,
  command: Command,
  begin: () => Promise<Begun>,
  { wait, isCancelled = false }: FollowRequest,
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
  watchSignals(engine, beginning, asker, progress, isCancelled);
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
    for (const pause of await findHolds(engine, run.id)) {
      const key = JSON.stringify(pause);
      if (!shown.has(key)) stderr.lines(pauseLines(command, pause, "Held. "));
      shown.add(key);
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

function watchSignals(
  engine: Engine,
  beginning: Promise<Begun>,
  asker: Asker,
  progress: Progress,
  isCancelled: boolean,
): void {
  const graceSeconds = engine.settings.server.shutdown_grace_seconds;
  const complain = (error: unknown): void => {
    if (codeOf(error) !== "engine_closed") stderr.line(paint("red", "error: "), messageOf(error));
  };
  const shutDown = (): void => {
    asker.stop();
    stderr.line(paint("yellow", "Shutting down. "), `Steps in progress have ${graceSeconds} s to finish.`);
    engine.close({ graceSeconds }).catch(complain);
  };
  const cancel = async (force: boolean): Promise<void> => {
    asker.stop();
    if (!force)
      stderr.line(paint("yellow", "Cancelling. "), "Press Ctrl-C again to skip any cleanup and exit at once.");
    const run = await beginning.catch(() => undefined);
    if (!run || run.duplicate) return;
    const record = await engine.cancel(run.id, "Cancelled with Ctrl-C.", { force }).catch(complain);
    if (!record) return;
    progress.catchUp(record);
    if (record.cleanup === "skipped") stderr.line(paint("yellow", "The cleanup was skipped."));
    else if (record.verdict && record.verdict.status !== "cancelled")
      stderr.line("The run already has its verdict, so its cleanup goes on.");
  };
  const leave = async (force: boolean): Promise<void> => (force ? undefined : shutDown());
  handleSignals({ cancel: isCancelled ? leave : cancel, shutDown });
}

/** Leaves out what the progress already shows: the run's id, and that a step was skipped or is held. */
function besideProgress(logger: Logger): Logger {
  const at =
    (level: LogLevel): Logger[LogLevel] =>
    (message: string, { run_id: _runId, step, ...fields }: Record<string, unknown> = {}): void => {
      if (![`Step "${step}" is skipped.`, `Step "${step}" waits, because`].some((start) => message.startsWith(start)))
        logger[level](step ? `${step}: ${message}` : message, fields);
    };
  return { debug: at("debug"), info: at("info"), warn: at("warn"), error: at("error") };
}
