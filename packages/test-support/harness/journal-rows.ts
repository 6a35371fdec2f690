import { randomUUID } from "node:crypto";

// Rows and requests for tests that call a journal directly.

export const NOW = Date.UTC(2030, 0, 1);
export const iso = (time) => new Date(time).toISOString();
export const ANY = { attendedOnly: false, skipDefinitions: [] };
export const OWN = { attendedOnly: true };
export const NO_EFFECTS = { woken: [], signalled: [], cancelled: [], closedWaits: [] };

export const runRow = (rest) => ({
  id: randomUUID(),
  pipeline_name: "main",
  source: "generic",
  status: "queued",
  reason: null,
  team: null,
  stage: "production",
  parent_run_id: null,
  origin: null,
  ancestors: [],
  rerun_of: null,
  replay_of: null,
  definition_hash: "hash",
  turn: null,
  normalised_context: { summary: "disk full" },
  triggered_at: iso(NOW),
  completed_at: null,
  final_step: null,
  total_tokens: 0,
  total_cost_usd: null,
  ...rest,
});
export const request = (run, rest) => ({
  run: runRow(run),
  definition: "{}",
  claim: true,
  attend: false,
  maxQueued: 10_000,
  ...rest,
});

/** A run that this journal owns. */
export async function begin(journal, run, rest) {
  const { lease } = await journal.create(request(run, rest), NOW);
  return { id: lease.runId, lease, write: (...writes) => journal.record(lease, writes, NOW) };
}

const origin = (step) => ({ step, key: "call", attempt: 1 });
export const step = (name, rest) => ({
  kind: "step",
  step: { name, position: 0, branch: null, executor: "webhook", status: "running", started_at: iso(NOW), ...rest },
});
export const wait = (run_id, rest) => ({
  kind: "wait",
  wait: {
    token: randomUUID(),
    run_id,
    step: "ask",
    executor: "human",
    stage: "production",
    status: "open",
    expires_at: null,
    closed_at: null,
    announced: true,
    data: { votes: 0 },
    receipt: null,
    value: null,
    origin: origin("ask"),
    ...rest,
  },
});
export const child = (parent_run_id, rest) => ({
  kind: "child",
  child: {
    definition: "{}",
    run: runRow({
      parent_run_id,
      origin: origin("sub"),
      ancestors: [{ runId: parent_run_id, stage: "production", turn: null }],
      ...rest,
    }),
  },
});
export const entry = (data) => ({ type: "log", step: null, at: iso(NOW), data });
export const log = (data) => ({ kind: "log", entry: entry(data) });
export const end = (status = "completed") => ({ kind: "end", status, reason: "Done.", finalStep: null });
export const release = (wakeAt = null, cutOff) => ({ kind: "release", wakeAt, cutOff });
export const settleWith = (value) => () => ({ settleWith: value, log: entry(value) });
export const label = (run_id, label, rank) => ({
  run_id,
  step: "a",
  pipeline_name: "main",
  subject: "a",
  bucket: "b",
  confidence: 0.1,
  label,
  rank,
});
