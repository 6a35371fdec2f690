import { setTimeout as sleep } from "node:timers/promises";
import type { Logger, LogLevel } from "@stepgate/core";
import type { Engine, EngineEvent, EngineOptions, PipelineDefinition, RunRecord } from "@stepgate/engine";
import type { Command } from "commander";
import { Asker } from "../approvals/asker.js";
import type { Begun, Client } from "../client/client.js";
import { localClient } from "../client/local-client.js";
import { CommandError, codeOf, messageOf } from "../errors.js";
import { EXIT } from "../exit-codes.js";
import { paint } from "../output/line.js";
import { createLogger } from "../output/logger.js";
import { stderr } from "../output/streams.js";
import { printResult } from "../runs/print-result.js";
import { requireRun } from "../runs/read-tree.js";
import { likelyActorOf } from "../who.js";
import { withEngine } from "../with-engine.js";
import { describeOutset, introduce } from "./introduce.js";
import { Progress } from "./progress.js";
import { CANCELLING, describeCancel, handleSignals } from "./signals.js";
import { WaitView } from "./wait-view.js";

const POLL_MS = 250;

export interface Manner {
  /** False to return once the run can only wait. */
  readonly wait: boolean;
  /** Whether the run is cancelled already, so that Ctrl-C only stops following it. */
  readonly isCancelled?: boolean;
}

export interface FollowRequest extends Manner {
  readonly engineOptions?: EngineOptions;
  /** Does what may be given up without a trace, and gives the call that sets the run going. */
  prepare(client: Client, engine: Engine): Promise<() => Promise<Begun>>;
}

/** Sets a run going in this process, shows it live, and prints how it ended. */
export async function followRun(command: Command, request: FollowRequest): Promise<RunRecord> {
  const { engineOptions, prepare } = request;
  let level: LogLevel = "warn";
  const outcome = await withEngine(
    command,
    async (engine) => {
      level = engine.settings.logging.level;
      const client = localClient(engine);
      const { id, record } = await follow(engine, client, command, await prepare(client, engine), request);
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
  client: Client,
  command: Command,
  begin: () => Promise<Begun>,
  { wait, isCancelled = false }: FollowRequest,
): Promise<{ id: string; record?: RunRecord }> {
  const progress = new Progress();
  const asker = new Asker(client, command, progress.showPrompt, wait);
  const done = new AbortController();
  let early: EngineEvent[] | undefined = [];
  engine.subscribe((event) => {
    if (early) early.push(event);
    else if (!done.signal.aborted) progress.onEvent(event);
  });
  const beginning = begin();
  watchSignals(engine, beginning, asker, progress, isCancelled);
  const begun = await beginning;
  const run = "steps" in begun ? begun : await requireRun(client, begun.id);
  introduce(begun);
  if (begun.duplicate) return { id: run.id, record: run };
  if (run.completed_at === null) {
    describeOutset(run);
    progress.catchUp(run);
  }
  for (const event of early) progress.onEvent(event);
  early = undefined;

  const waits = new WaitView(client, command, asker);
  /** Finds what other processes did. It ends only for a run that is queued when the user will not wait. */
  const poll = async (): Promise<RunRecord> => {
    for (;;) {
      await sleep(POLL_MS, undefined, { signal: done.signal });
      // The wait for the run reports a failing database.
      const record = await engine.getRun(run.id).catch(() => undefined);
      if (record?.status === "queued" && !wait) return record;
      if (record) progress.catchUp(record);
      await waits.update(run.id).catch(() => {});
    }
  };
  try {
    const record = await Promise.race([engine.waitForRun(run.id, { until: wait ? "ended" : "waiting" }), poll()]);
    if (record.completed_at === null || !wait) await waits.update(run.id);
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
    if (!force) stderr.line(...CANCELLING);
    const run = await beginning.catch(() => undefined);
    if (!run || run.duplicate) return;
    const options = { force, ...likelyActorOf(engine.settings) };
    const record = await engine.cancel(run.id, "Cancelled with Ctrl-C.", options).catch(complain);
    if (!record) return;
    progress.catchUp(record);
    describeCancel(record);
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
