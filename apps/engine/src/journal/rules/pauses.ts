import type { Pause } from "../../api/records.js";
import type { Draft, PauseRow } from "../draft.js";
import { STATEMENTS } from "../statements.js";
import { wake } from "./runs.js";

export const PAUSES = "SELECT id, pipeline, ends_at, body FROM pauses ORDER BY id";
/** Under this lock no run is held by a pause that has just been lifted. */
const LOCK = "pauses";

export function isInForce({ ends_at }: PauseRow, now: number): boolean {
  return ends_at === null || ends_at > now;
}

export function toPause({ body }: PauseRow): Pause {
  return JSON.parse(body);
}

/** Gives the pause that holds the run's next step back, if one does, and notes that the run must be woken after it. */
export function hold(draft: Draft, runId: string, pipelines: readonly string[]): Pause | undefined {
  draft.hasUsedPauses = true;
  const pause = draft.pauses.find(
    (row) => isInForce(row, draft.now) && (row.pipeline === null || pipelines.includes(row.pipeline)),
  );
  if (!pause) return undefined;
  draft.put(STATEMENTS.holdRun, `${pause.id} ${runId}`, [pause.id, runId]);
  draft.names.add(LOCK);
  return toPause(pause);
}

/** Ends the pause of this pipeline, or of all, and puts the next in its place. Gives the one that was in force. */
export function replacePause(draft: Draft, pipeline: string | null, next?: PauseRow): Pause | undefined {
  const earlier = draft.pauses.find((row) => row.pipeline === pipeline && isInForce(row, draft.now));
  const changed = [earlier && { ...earlier, ends_at: 0 }, next].flatMap((row) => row ?? []);
  for (const { id, ends_at, body } of changed) draft.put(STATEMENTS.savePause, id, [id, pipeline, ends_at, body]);
  draft.pauses = [...draft.pauses.filter((row) => row !== earlier), ...changed];
  draft.hasUsedPauses = true;
  draft.names.add(LOCK);
  return earlier && toPause(earlier);
}

/** Wakes these runs of a pause that has ended. With none left, it deletes the pause. */
export function freeRuns(draft: Draft, pauseId: string, runIds: readonly string[]): void {
  for (const runId of runIds) {
    wake(draft, runId);
    draft.put(STATEMENTS.freeRun, `${pauseId} ${runId}`, [pauseId, runId]);
  }
  if (runIds.length === 0) draft.put(STATEMENTS.deletePause, pauseId, [pauseId]);
  draft.names.add(LOCK);
}
