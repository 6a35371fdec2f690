import { isoTime } from "../clock.js";
import { fixedRunValues, plainText, stepValues } from "../columns.js";
import type { CreateRequest, CreateResult, EventIdentity, NewRun } from "../commands.js";
import type { Draft, RunState, SeenEvent } from "../draft.js";
import { PARTS_LOCK, partsOf } from "../event-parts.js";
import type { Needs } from "../needs.js";
import { isFinal } from "../rows.js";
import { DELETE_WITH_RUN, STATEMENTS } from "../statements.js";
import { audit } from "./audit.js";
import { keyHolder, verdictOf } from "./runs.js";
import { indexRun } from "./search-index.js";

// How runs enter the journal and leave it, and what makes an event a duplicate.

export function needsToAdmit(request: CreateRequest, now: number): Needs | undefined {
  const { run, claim } = request;
  const keys = run.turn === null ? undefined : [plainText(run.turn)];
  const queuedCount = !claim || keys !== undefined;
  const parts = partsOf(run).map(({ hash }) => hash);
  const identities = checkedIdentities(request);
  if (identities.length === 0) return queuedCount || parts.length > 0 ? { keys, queuedCount, parts } : undefined;
  const marks = identities.flatMap(({ mark }) => plainText(mark) ?? []);
  const since = identities.map(({ windowMs }) => windowStart(windowMs ?? 0, now));
  return { keys, queuedCount, parts, events: identities.map(({ key }) => key), marks, since };
}

/** Whether `admit` gives the run to the caller, whatever is stored. */
export function isSureToBeClaimed(request: CreateRequest): boolean {
  return request.claim && request.run.turn === null && checkedIdentities(request).length === 0;
}

function checkedIdentities({ identity, otherIdentities = [] }: CreateRequest): EventIdentity[] {
  return [...otherIdentities, ...(identity ? [identity] : [])].filter(({ windowMs }) => windowMs !== null);
}

/** Stores a new top-level run, unless it is a duplicate or the queue is full. `me` is the process that asks. */
export function admit(draft: Draft, request: CreateRequest, me: string): CreateResult {
  const { run, identity } = request;
  for (const checked of checkedIdentities(request)) {
    const original = findOriginal(draft, checked);
    if (original) return { outcome: "duplicate", by: original };
  }

  const holder = keyHolder(draft, plainText(run.turn));
  const isClaimed = request.claim && !holder;
  if (!isClaimed && draft.queuedCount >= request.maxQueued) return { outcome: "full" };
  if (!isClaimed) draft.queuedCount += 1;

  const placement = {
    owner: isClaimed ? me : null,
    attendant: request.attend ? me : null,
    is_attended: Number(request.attend),
  };
  insertRun(draft, request, placement, isClaimed || holder ? null : draft.now, identity);
  for (const { key, mark } of request.otherIdentities ?? [])
    keepEvent(draft, { identity_key: key, identity_mark: mark, run_id: run.id, triggered_at: run.triggered_at });
  for (const step of request.steps ?? []) {
    draft.put(STATEMENTS.saveStep, `${run.id} ${step.name}`, stepValues(run.id, step));
    draft.put(STATEMENTS.copyArtifacts, undefined, [run.id, run.rerun_of ?? run.replay_of, step.name]);
  }
  if (holder) return { outcome: "blocked", by: holder.id };
  return isClaimed ? { outcome: "claimed", lease: { runId: run.id, epoch: 1 } } : { outcome: "queued" };
}

export function admitChild(draft: Draft, { attendant, is_attended }: RunState, child: NewRun): void {
  const isBlocked = keyHolder(draft, plainText(child.run.turn)) !== undefined;
  insertRun(draft, child, { owner: null, attendant, is_attended }, isBlocked ? null : 0);
  if (!isBlocked) draft.effects.woken.push(child.run.id);
}

function insertRun(
  draft: Draft,
  created: NewRun,
  { owner, attendant, is_attended }: Pick<RunState, "owner" | "attendant" | "is_attended">,
  wake_at: number | null,
  identity?: EventIdentity,
): void {
  const { run, definition } = created;
  const state: RunState = {
    id: run.id,
    // The database gives the real one, which is also above all that are stored.
    sequence: 2 ** 52 + draft.runs.size,
    parent_run_id: run.parent_run_id,
    parent_step: run.origin?.step ?? null,
    identity_key: identity?.key ?? null,
    identity_mark: plainText(identity?.mark),
    triggered_at: run.triggered_at,
    status: owner === null ? "queued" : "running",
    owner,
    epoch: 1,
    wake_at,
    attendant,
    is_attended,
    cut_off_at: null,
    resumed: 0,
    turn: plainText(run.turn),
    reason: null,
    final_step: null,
    completed_at: null,
    stopping: null,
    cleanup: run.cleanup ?? null,
    verdict: null,
  };
  const parts = partsOf(run);
  draft.addRun(state, fixedRunValues(created, parts, state.identity_key, state.identity_mark));
  draft.addDefinition(run.definition_hash, definition);
  indexRun(draft, run);
  for (const entry of created.audit ?? []) audit(draft, entry);
  for (const { hash, json } of parts) {
    if (!draft.parts.has(hash)) draft.put(STATEMENTS.insertPart, hash, [hash, json]);
    draft.put(STATEMENTS.usePart, `${run.id} ${hash}`, [run.id, hash]);
    draft.parts.add(hash);
    draft.names.add(PARTS_LOCK);
  }
}

function findOriginal(draft: Draft, { key, mark, windowMs, outlivesCancel }: EventIdentity): string | undefined {
  if (windowMs === null) return undefined;
  const isRecent = ({ triggered_at, identity_mark }: RunState | SeenEvent): boolean =>
    triggered_at > windowStart(windowMs, draft.now) || (mark !== null && identity_mark === plainText(mark));
  const stored = draft
    .runsWith("identity_key", key)
    .findLast((run) => (outlivesCancel || !isCancelled(run)) && (!isFinal(run.status) || isRecent(run)));
  const seen = draft.seenEvents.get(key);
  return stored?.id ?? (seen && isRecent(seen) ? seen.run_id : undefined);
}

function isCancelled(run: RunState): boolean {
  return (verdictOf(run) ?? run).status === "cancelled";
}

/** Remembers an identity that no stored run has. */
export function keepEvent(draft: Draft, seen: SeenEvent): void {
  const { identity_key: key, identity_mark, run_id, triggered_at } = seen;
  if (triggered_at < (draft.seenEvents.get(key)?.triggered_at ?? "")) return;
  draft.seenEvents.set(key, seen);
  draft.put(STATEMENTS.keepEvent, key, [key, identity_mark, run_id, triggered_at]);
}

function windowStart(windowMs: number, now: number): string {
  return isoTime(Math.max(0, now - windowMs));
}

/** Deletes a run and all below it. Its event's identity stays, so that retention cannot let a duplicate through. */
export function deleteTree(draft: Draft, run: RunState): void {
  const { id, identity_key: key, identity_mark: mark, triggered_at } = run;
  // A cancelled run makes no duplicates, unless it was to start only once.
  const counts = key !== null && (run.status !== "cancelled" || mark === "once");
  if (counts) keepEvent(draft, { identity_key: key, identity_mark: mark, run_id: id, triggered_at });
  for (const sql of [STATEMENTS.deleteRun, ...DELETE_WITH_RUN]) draft.put(sql, id, [id]);
  for (const sql of [STATEMENTS.deleteRunLabels, STATEMENTS.deleteRunText]) draft.put(sql, id, [run.sequence]);
  for (const child of draft.runsWith("parent_run_id", id)) deleteTree(draft, child);
}
