import type { ChildRow, RunRow, StepRow, WaitRow } from "./rows.js";

// How rows map to the columns of the documented tables, which are the same in every SQL database.

type Column = string | number | null;
export type Columns = Readonly<Record<string, Column>>;

export const RUN_COLUMNS = `id, pipeline_name, source, status, reason, team, stage, parent_run_id, origin, ancestors, rerun_of,
  definition_hash, turn, triggered_at, completed_at, final_step, total_tokens, total_cost_usd, normalised_context`;

export function readRun(columns: Columns): RunRow {
  const { origin, ancestors, normalised_context } = columns;
  const { masks, ...event } = parse<Pick<RunRow, "masks">>(normalised_context);
  return {
    ...columns,
    origin: parse(origin),
    ancestors: parse(ancestors),
    normalised_context: event,
    ...(masks && { masks }),
  } as RunRow;
}

/** The column `normalised_context`. */
export function eventValue({ normalised_context, masks }: RunRow): string {
  return JSON.stringify(masks ? { ...normalised_context, masks } : normalised_context);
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

/** In the order of `STEP_COLUMNS`. */
export function stepValues(step: StepRow): Column[] {
  const { name, position, branch, executor, status, started_at, duration_ms, error, model, output } = step;
  const { input_tokens, output_tokens, cost_usd } = step;
  const detail: Record<string, unknown> = {};
  for (const key in step) if (!OWN_COLUMNS.has(key)) detail[key] = step[key as keyof StepRow];
  return [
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

export const WAIT_COLUMNS =
  "token, run_id, step, executor, stage, status, expires_at, closed_at, announced, data, receipt, value, detail";

/** In the order of `WAIT_COLUMNS`. */
export function waitValues(wait: WaitRow): Column[] {
  const {
    token,
    run_id,
    step,
    executor,
    stage,
    status,
    expires_at,
    closed_at,
    announced,
    data,
    receipt,
    value,
    ...detail
  } = wait;
  const json = [data, receipt, value, detail].map((part) => JSON.stringify(part));
  return [token, run_id, step, executor, stage, status, expires_at, closed_at, Number(announced), ...json];
}

export function readWait(columns: Columns): WaitRow {
  const { announced, data, receipt, value, detail, ...rest } = columns;
  const fixed: object = parse(detail);
  return {
    ...rest,
    ...fixed,
    announced: announced === 1,
    data: parse(data),
    receipt: parse(receipt),
    value: parse(value),
  } as WaitRow;
}

/** Outside text for a text column, where a NUL would cut it short or be refused. JSON columns escape it themselves. */
export function plainText(text: string | null | undefined): string | null {
  return text?.replaceAll("\0", "\uFFFD") ?? null;
}

function parse<Value>(json: Column | undefined): Value {
  return JSON.parse(String(json));
}
