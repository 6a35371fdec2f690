import { plainText, stepValues, waitColumns } from "../columns.js";
import { FIRST_KEPT_EPOCH, type Lease, type Write } from "../commands.js";
import type { Draft, RunState, WaitState } from "../draft.js";
import { partsOf } from "../event-parts.js";
import type { Needs } from "../needs.js";
import type { LabelRow } from "../rows.js";
import { STATEMENTS } from "../statements.js";
import { admitChild } from "./admit.js";
import { audit } from "./audit.js";
import { end, endsWhatIsOpen, withdraw } from "./endings.js";
import { release } from "./runs.js";

// What the owner of a run can write.

/** Of a root run's memo. */
export const REFUSAL_KEY = "refusal";

/** Most writes need no rows, and so cost no read. */
export function needsToWrite(runId: string, write: Write): Needs | undefined {
  switch (write.kind) {
    case "child": {
      const { run } = write.child;
      return {
        runs: [runId],
        keys: run.turn === null ? [] : [plainText(run.turn)],
        parts: partsOf(run).map(({ hash }) => hash),
      };
    }
    case "withdraw":
      return { runs: [runId], withdrawing: [runId], steps: [write.step] };
    case "end":
      return { ending: [runId], cancelling: endsWhatIsOpen(write.status) ? [runId] : [] };
    case "release":
      return { releasing: [runId] };
    default:
      return undefined;
  }
}

export function isAllowedAfterCancel({ kind }: Write): boolean {
  return kind === "release" || kind === "spend";
}

export function applyWrite(draft: Draft, { runId, epoch }: Lease, write: Write): void {
  const run = draft.runs.get(runId) as RunState;
  const name = epoch > FIRST_KEPT_EPOCH ? nameOf(write) : undefined;
  if (name !== undefined) draft.noteChange(runId, name, epoch);
  switch (write.kind) {
    case "step":
      draft.put(STATEMENTS.saveStep, `${runId} ${write.step.name}`, stepValues(runId, write.step));
      break;
    case "memo":
      draft.put(STATEMENTS.saveMemo, `${runId} ${write.key}`, [runId, write.key, JSON.stringify(write.value)]);
      break;
    case "artifact": {
      const place = [runId, write.artifact.step, plainText(write.artifact.name)];
      draft.put(STATEMENTS.saveArtifact, JSON.stringify(place), [...place, JSON.stringify(write.artifact.text)]);
      break;
    }
    case "notification": {
      const { sequence } = write.notification;
      draft.put(STATEMENTS.saveNotification, `${runId} ${sequence}`, [
        runId,
        sequence,
        JSON.stringify(write.notification),
      ]);
      break;
    }
    case "log":
      draft.put(STATEMENTS.appendLog, undefined, [runId, JSON.stringify(write.entry)]);
      break;
    case "label":
      saveLabel(draft, write.label);
      break;
    case "refusal":
      draft.put(STATEMENTS.saveMemo, `${write.rootId} ${REFUSAL_KEY}`, [
        write.rootId,
        REFUSAL_KEY,
        JSON.stringify(write.reason),
      ]);
      draft.otherRunIds.add(write.rootId);
      break;
    case "spend":
      for (const id of write.runIds) addSpend(draft, id, write.tokens, write.costUsd);
      break;
    case "wait":
      draft.addWait(waitColumns(write.wait) as WaitState, true);
      audit(draft, write.audit);
      break;
    case "child":
      admitChild(draft, run, write.child);
      break;
    case "withdraw":
      withdraw(draft, runId, write.step, write.as, write.reason);
      break;
    case "end":
      end(draft, run, { status: write.status, reason: write.reason, final_step: write.finalStep });
      break;
    case "release":
      release(draft, run, write.wakeAt, write.cutOff ?? false);
      break;
  }
}

/** Of the row of the run's history that a write makes, if any. */
function nameOf(write: Write): string | undefined {
  if (write.kind === "step") return write.step.name;
  if (write.kind === "memo") return write.key;
  if (write.kind === "wait") return write.wait.token;
  if (write.kind === "child") return write.child.run.id;
  return write.kind === "notification" ? String(write.notification.sequence) : undefined;
}

export function saveLabel(draft: Draft, row: LabelRow): void {
  const { run_id, step, pipeline_name, subject, bucket, confidence, label, rank } = row;
  const key = `${run_id} ${step}`;
  if (rank < Number(draft.get(STATEMENTS.saveLabel, key)?.at(-1))) return;
  draft.put(STATEMENTS.saveLabel, key, [run_id, step, pipeline_name, subject, bucket, confidence, label, rank]);
}

function addSpend(draft: Draft, runId: string, tokens: number, costUsd: number | null): void {
  const [earlierTokens = 0, earlierCost = null] = draft.get(STATEMENTS.addSpend, runId) ?? [];
  const cost = costUsd === null ? earlierCost : Number(earlierCost) + costUsd;
  draft.put(STATEMENTS.addSpend, runId, [Number(earlierTokens) + tokens, cost, cost, runId]);
  draft.otherRunIds.add(runId);
}
