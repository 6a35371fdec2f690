import { merge } from "../merge.js";
import type { NewRun } from "./commands.js";
import type { Columns, Dialect, Value } from "./dialect.js";
import { type PlacedPart, readEvent } from "./event-parts.js";
import type { ChildRow, RunRow, StepRow, WaitRow } from "./rows.js";

// How rows map to the columns of the documented tables, which are the same in every SQL database.

export const UNFINISHED = "('queued', 'running', 'waiting', 'interrupted')";

/** For memos, whose index is on the hash of the key. It takes a list. */
export const HAS_KEY = "md5(key) IN (SELECT md5(value) FROM each(?) wanted)";

/** A query for the ids of the runs that meet `root`, and of those below them, going down only where `only` holds. */
export function treeOf(root: string, only = "true"): string {
  return `WITH RECURSIVE tree (run_id) AS (SELECT id FROM pipeline_runs WHERE ${root} AND ${only}
    UNION SELECT id FROM tree JOIN pipeline_runs ON parent_run_id = tree.run_id WHERE ${only}) SELECT run_id FROM tree`;
}

export const RUN_COLUMNS = `id, pipeline_name, source, status, reason, team, stage, parent_run_id, origin, ancestors, rerun_of,
  replay_of, started_by, definition_hash, turn, triggered_at, completed_at, final_step, total_tokens, total_cost_usd, cleanup, verdict, normalised_context`;

export async function readRun(dialect: Dialect, columns: Columns): Promise<RunRow> {
  const { origin, ancestors, verdict, normalised_context } = columns;
  const { masks, ...event } = await readEvent(dialect, String(normalised_context));
  return {
    ...columns,
    origin: parse(origin),
    ancestors: parse(ancestors),
    verdict: parse(verdict),
    normalised_context: event,
    ...(masks ? { masks } : undefined),
  } as unknown as RunRow;
}

export const RUN_STATE_COLUMNS = [
  "status",
  "owner",
  "epoch",
  "wake_at",
  "attendant",
  "cut_off_at",
  "resumed",
  "turn",
  "reason",
  "final_step",
  "completed_at",
  "stopping",
  "cleanup",
  "verdict",
] as const;

export const RUN_FIXED_COLUMNS: readonly string[] =
  `id pipeline_name identity_key identity_mark source team stage parent_run_id
  parent_step origin ancestors rerun_of replay_of started_by definition_hash triggered_at awaits_events normalised_context`.split(
    /\s+/,
  );

/** In the order of `RUN_FIXED_COLUMNS`. */
export function fixedRunValues(
  { run, awaitsEvents }: NewRun,
  parts: readonly PlacedPart[],
  identityKey: string | null,
  identityMark: string | null,
): Value[] {
  const { origin, normalised_context, masks } = run;
  const shared_parts = parts.length > 0 ? parts.map(({ path, hash }) => [path, hash]) : undefined;
  const values = new Set(parts.map(({ value }) => value));
  return [
    run.id,
    run.pipeline_name,
    identityKey,
    identityMark,
    plainText(run.source),
    plainText(run.team),
    run.stage,
    run.parent_run_id,
    origin?.step ?? null,
    origin && JSON.stringify(origin),
    JSON.stringify(run.ancestors),
    run.rerun_of,
    run.replay_of ?? null,
    run.started_by ?? null,
    run.definition_hash,
    run.triggered_at,
    awaitsEvents ? 1 : null,
    JSON.stringify(
      merge(normalised_context, { masks, shared_parts }),
      shared_parts && ((_, value) => (values.has(value) ? null : value)),
    ),
  ];
}

export const CHILD_COLUMNS = "id, status, reason, completed_at, final_step, origin";

export function readChild(columns: Columns): ChildRow {
  return { ...columns, origin: parse(columns.origin) } as ChildRow;
}

export const STEP_COLUMNS: readonly string[] = [
  "name",
  "position",
  "branch",
  "executor",
  "status",
  "started_at",
  "duration_ms",
  "primary_confidence",
  "effective_confidence",
  "error",
  "model",
  "input_tokens",
  "output_tokens",
  "cost_usd",
  "detail",
  "output",
];

const OWN_COLUMNS: ReadonlySet<string> = new Set(STEP_COLUMNS);

/** The run's id, and then `STEP_COLUMNS`. */
export function stepValues(runId: string, step: StepRow): Value[] {
  const { name, position, branch, executor, status, started_at, duration_ms, error, model, output } = step;
  const { input_tokens, output_tokens, cost_usd } = step;
  const detail: Record<string, unknown> = {};
  for (const key in step) if (!OWN_COLUMNS.has(key)) detail[key] = step[key as keyof StepRow];
  return [
    runId,
    name,
    position,
    branch,
    executor,
    status,
    started_at,
    duration_ms ?? null,
    step.trust_report?.confidence ?? null,
    step.trust_report?.effective ?? null,
    plainText(error),
    plainText(model),
    input_tokens ?? null,
    output_tokens ?? null,
    cost_usd ?? null,
    JSON.stringify(detail),
    output ? JSON.stringify(output) : null,
  ];
}

export function readStep(columns: Columns): StepRow {
  const { primary_confidence: _primary, effective_confidence: _effective, detail, output, branch, ...rest } = columns;
  const step: Record<string, unknown> = parse(detail);
  for (const [name, value] of Object.entries(rest)) if (value !== null) step[name] = value;
  step.branch = branch;
  if (output !== null) step.output = parse(output);
  return step as unknown as StepRow;
}

const WAIT_FIXED_COLUMNS = ["token", "run_id", "step", "executor", "kind", "topic", "stage", "expires_at", "detail"];
const WAIT_CHANGING_COLUMNS = ["status", "closed_at", "announced", "data", "receipt", "value"];
export const WAIT_COLUMNS: readonly string[] = [...WAIT_FIXED_COLUMNS, ...WAIT_CHANGING_COLUMNS];
export const WAIT_STATE_COLUMNS: readonly string[] = [...WAIT_CHANGING_COLUMNS, "notice_at"];

export function waitColumns(wait: WaitRow): Columns {
  const { announced, data, receipt, value, ...rest } = wait;
  const detail = Object.fromEntries(Object.entries(rest).filter(([key]) => !WAIT_COLUMNS.includes(key)));
  const json = Object.entries({ data, receipt, value, detail }).map(([key, part]) => [key, JSON.stringify(part)]);
  const own = Object.entries(rest).filter(([key]) => WAIT_COLUMNS.includes(key));
  return {
    kind: null,
    topic: null,
    ...Object.fromEntries([...own, ...json]),
    announced: Number(announced),
    notice_at: null,
  };
}

export function readWait(columns: Columns): WaitRow {
  const { announced, data, receipt, value, detail, kind, topic: _topic, notice_at: _notice, ...rest } = columns;
  const fixed: object = parse(detail);
  return {
    ...rest,
    ...fixed,
    ...(kind === null ? undefined : { kind }),
    announced: announced === 1,
    data: parse(data),
    receipt: parse(receipt),
    value: parse(value),
  } as WaitRow;
}

/** Outside text for a text column, which can hold neither a NUL nor half a surrogate pair. JSON columns escape them. */
export function plainText(text: string): string;
export function plainText(text: string | null | undefined): string | null;
export function plainText(text: string | null | undefined): string | null {
  return text?.replace(/[\0\p{Surrogate}]/gu, "\uFFFD") ?? null;
}

function parse<Parsed>(json: Value | undefined): Parsed {
  return JSON.parse(String(json));
}
