import type { JsonObject, JsonValue, RunStatus } from "@stepgate/core";
import { isRecord } from "@stepgate/core/host";
import {
  DEFAULT_ABORT_KEY,
  type ENDING_VARIABLES,
  failureNotifications,
  nodesOf,
  type PipelineDefinition,
  type StepDefinition,
  stepsOf,
} from "../../definition/definition.js";
import { LOG_CHANNEL } from "../../executors/log-channel.js";
import type { Write } from "../../journal/commands.js";
import type { NotificationRow, RunRow, StepRow } from "../../journal/rows.js";
import type { ActiveStep } from "../session/active-step.js";
import type { Session } from "../session/session.js";

const FAILURE_KEY = "on_failure";
/** Each claim of a run asks for them. */
const channelsByDefinition = new WeakMap<PipelineDefinition, readonly string[]>();

export interface Ending {
  readonly status: RunStatus;
  readonly reason: string;
  /** The step that decided it, or the last that ran. */
  readonly row: StepRow | undefined;
  readonly on_abort?: string;
}

/** The notifications that an ending fires, to be stored with it. After the verdict, it is the cleanup's ending. */
export function queueNotifications(session: Session, ending: Ending): Write[] {
  const { verdict } = session.run;
  if (!verdict || ending.status === "interrupted") return queue(session, keysFor(ending), ending);
  if (ending.status === "completed") return [];
  const reason = `${verdict.reason} Then its cleanup failed. ${ending.reason}`;
  return queue(session, ["cleanup_failed", "escalate"], { ...ending, status: verdict.status, reason });
}

/** A cancel is stored by whoever asks for it, so the run's next owner queues its notifications. */
export function queueCancelNotifications(session: Session): Write[] {
  const { run, history } = session;
  const { status, reason } = run.verdict ?? run;
  if (status !== "cancelled" || !run.cleanup) return [];
  if ([...history.notifications.values()].some(({ key }) => key === status)) return [];
  return queue(session, [status], { status, reason: reason ?? "", row: undefined });
}

function queue(session: Session, keys: readonly string[], ending: Ending): Write[] {
  const { notifications } = session.definition;
  const key = keys.find((candidate) => Object.hasOwn(notifications, candidate));
  if (key === undefined) return [];
  const { masker } = session.services.variables;
  const { row } = ending;
  const output = row?.output && masker.restore(row.output, row.masks);
  const { value: variables, masks } = masker.mask(endingVariables({ ...ending, row: row && { ...row, output } }));
  return (notifications[key] ?? []).map(({ channel }, entry) =>
    pending(session.run, {
      sequence: session.history.notifications.size + entry,
      key,
      entry,
      step: ending.row?.name ?? null,
      channel,
      variables,
      masks,
    }),
  );
}

export function queueFailureNotifications(
  { session, row }: ActiveStep,
  definition: StepDefinition,
  status: string,
  item: JsonObject | undefined,
): Write[] {
  const entries = failureNotifications(definition);
  if (entries.length === 0) return [];
  const { masker } = session.services.variables;
  const { summary } = masker.restore({ summary: row.error ?? "" }, row.masks);
  const { value: variables, masks } = masker.mask({ ...item, step_failure: { step: row.name, summary, status } });
  const sequence = session.history.notifications.size;
  return entries.map(({ channel }, index) =>
    pending(session.run, {
      sequence: sequence + index,
      key: FAILURE_KEY,
      entry: row.position,
      branch: row.branch ?? -1,
      step: row.name,
      channel,
      variables,
      masks,
    }),
  );
}

/** Every channel that a run of the pipeline may send to. */
export function channelsOf(definition: PipelineDefinition): readonly string[] {
  const known = channelsByDefinition.get(definition);
  if (known) return known;
  const onFailure = nodesOf(definition).flatMap((node) => stepsOf(node).flatMap(failureNotifications));
  const channels = [...Object.values(definition.notifications).flat(), ...onFailure].map(({ channel }) => channel);
  channelsByDefinition.set(definition, channels);
  return channels;
}

export function isMuted({ stage }: RunRow, channel: string): boolean {
  return stage === "testing" && channel !== LOG_CHANNEL;
}

/** The notifications that are still to be sent. A cancel drops those from before it. */
export function owedBy(
  run: Pick<RunRow, "status"> & Partial<RunRow>,
  rows: readonly NotificationRow[],
): NotificationRow[] {
  return rows.filter((row) => isOwed(run, row));
}

export function isOwed(run: Pick<RunRow, "status"> & Partial<RunRow>, row: NotificationRow): boolean {
  return row.status === "pending" && (row.isAfterVerdict === true || (run.verdict ?? run).status !== "cancelled");
}

export function reportUndelivered({ run, services }: Session, kind: "notification" | "wait"): void {
  const { id: run_id, pipeline_name, stage } = run;
  services.emit(() => ({ type: "undelivered", run_id, pipeline_name, stage, kind }));
}

function pending({ verdict, status }: RunRow, row: Omit<NotificationRow, "status" | "attempts" | "error">): Write {
  const late = verdict || status === "cancelled" ? ({ isAfterVerdict: true } as const) : undefined;
  return { kind: "notification", notification: { ...row, ...late, status: "pending", attempts: 0, error: null } };
}

function keysFor({ status, on_abort = DEFAULT_ABORT_KEY }: Ending): string[] {
  if (status === "aborted") return [on_abort];
  if (status === "escalated") return ["escalate"];
  return status === "failed" || status === "interrupted" ? [status, "escalate"] : [status];
}

function endingVariables({ status, reason, row }: Ending): Record<(typeof ENDING_VARIABLES)[number], JsonValue> {
  const report = row?.trust_report;
  const reasoning = row?.output?.reasoning;
  const usesTrust = report?.verifier ?? report?.grounding ?? report?.calibration ?? report?.checks;
  return {
    run_status: status,
    run_reason: reason,
    step_summary: row?.output?.summary ?? row?.error ?? reason,
    proceed_reason: row?.output?.proceed_reason ?? "",
    escalation_reason: report && !report.passed ? "low_confidence" : status,
    confidence: report?.effective ?? null,
    confidence_threshold: report?.threshold ?? null,
    combined_trust: report?.trust ?? null,
    grounding_score: report?.grounding?.score ?? null,
    failed_checks: (report?.checks ?? []).filter(({ passed }) => !passed).map(({ name }) => name),
    gate_policy: usesTrust ? "trust_vector" : "legacy_confidence",
    contradicts: isRecord(reasoning) ? ((reasoning.contradicts as string | undefined) ?? "") : "",
  };
}
