import { createHash, randomUUID } from "node:crypto";
import { isStepgateError, StepgateError } from "@stepgate/core";
import type { Actor, Engine } from "@stepgate/engine";
import { refuseUnknownKeys } from "../known-keys.js";
import type { Batch } from "./batch.js";
import { getReplay, ownName, readSample } from "./read-replay.js";
import type { ReplayReport, ReplaySample } from "./report.js";
import { totalsOf } from "./totals.js";

export const REPLAY_SAMPLES = { default: 20, max: 100 } as const;

/** How many run at once, so that real runs keep most of the engine's slots. */
const QUEUES = 4;

export interface ReplayRequest extends Actor {
  readonly pipeline: string;
  readonly step: string;
  /** How many of the pipeline's latest runs to take. */
  readonly last?: number;
  readonly model?: string;
  /** A second request with the same key starts nothing more. */
  readonly onceKey?: string;
}

/** Resolves once every replay is stored. `getReplay` gives the results as they come. */
export async function startReplay(engine: Engine, request: ReplayRequest): Promise<ReplayReport> {
  refuseUnknownKeys(request, ["pipeline", "step", "last", "model", "onceKey", "user", "guest", "via"], "option");
  const { pipeline, step, last = REPLAY_SAMPLES.default, ...options } = request;
  const { model, onceKey } = options;
  if (!Number.isInteger(last) || last < 1 || last > REPLAY_SAMPLES.max)
    throw new StepgateError(`"last" must be a whole number from 1 to ${REPLAY_SAMPLES.max}.`, { code: "bad_event" });
  await engine.checkReplay(pipeline, step, { model });

  const id = onceKey === undefined ? randomUUID() : createHash("sha256").update(onceKey).digest("base64url");
  const batch: Batch = { id, samples: [] };
  for (const { id: runId } of await engine.listRuns({ pipeline, is_replay: false, limit: last })) {
    const cause = await engine.checkReplay(pipeline, step, { model, runId }).then(() => null, causeOf);
    batch.samples.push({ run_id: runId, cause });
  }

  let first: string | undefined;
  const late = new Map<string, string>();
  for (const [index, { run_id }] of batch.samples.filter(({ cause }) => cause === null).entries()) {
    try {
      const run = await engine.replay(run_id, step, { ...options, batch, queue: `${id} ${index % QUEUES}` });
      first ??= run.id;
    } catch (error) {
      // Those that have started must still be reported, whatever stops the rest.
      late.set(run_id, first !== undefined && isStepgateError(error) ? error.message : causeOf(error));
    }
  }
  if (first !== undefined) {
    const report = await getReplay(engine, first);
    return {
      ...report,
      samples: report.samples.map((sample) => ({ ...sample, cause: late.get(sample.run_id) ?? sample.cause })),
    };
  }

  const samples: ReplaySample[] = [];
  for (const { run_id, cause } of batch.samples)
    samples.push(await readSample(engine, run_id, ownName(step), cause ?? late.get(run_id) ?? ""));
  const unstarted = {
    id: null,
    pipeline,
    step: ownName(step),
    model: model ?? null,
    started_at: null,
    started_by: null,
  };
  return { ...unstarted, notes: [], totals: totalsOf(samples), samples };
}

/** Why one run is no sample. Any other error is thrown on. */
function causeOf(error: unknown): string {
  if (isStepgateError(error) && (error.code === "conflict" || error.code === "not_found")) return error.message;
  throw error;
}
