import type { RunStatus } from "@stepgate/core";
import type { StepRecord, StepStatus } from "@stepgate/engine";
import { html } from "hono/html";
import type { Html, Tone } from "./elements.js";

/** `pending` is a step that has no record, because the run has not come to it. */
export type ShownStatus = RunStatus | StepStatus | "pending";

/** Each status has a shape as well as a colour. The paths are on a grid of 16. */
const LOOKS: Readonly<Record<ShownStatus, { readonly tone: Tone; readonly path: string }>> = {
  failed: { tone: "bad", path: "M5.5 5.5l5 5m0-5l-5 5" },
  aborted: { tone: "bad", path: "M4.5 8h7" },
  escalated: { tone: "warn", path: "M8 11.5v-7m-3 3l3-3 3 3" },
  interrupted: { tone: "warn", path: "M8 4.5v4m0 3v0" },
  waiting: { tone: "wait", path: "M6.25 5.5v5m3.5-5v5" },
  running: { tone: "busy", path: "M8 4a4 4 0 1 1-4 4" },
  queued: { tone: "idle", path: "M8 4.5v3.5l2.5 1.5" },
  cancelled: { tone: "idle", path: "M5 11l6-6" },
  stopped: { tone: "good", path: "M6 6h4v4H6z" },
  completed: { tone: "good", path: "M4.75 8.25l2.25 2.25 4.25-4.75" },
  skipped: { tone: "idle", path: "M5 5.5l2.5 2.5-2.5 2.5m4-5l2.5 2.5-2.5 2.5" },
  pending: { tone: "idle", path: "" },
};

/** What most needs a person's eye comes first. */
const BY_URGENCY = Object.keys(LOOKS) as ShownStatus[];

export const RUN_STATUSES: readonly RunStatus[] = BY_URGENCY.filter(
  (status): status is RunStatus => status !== "skipped" && status !== "pending",
);

export function toneOf(status: ShownStatus): Tone {
  return LOOKS[status].tone;
}

function urgency(status: ShownStatus): number {
  return BY_URGENCY.indexOf(status);
}

export function isMoving(status: ShownStatus): boolean {
  return status === "queued" || status === "running" || status === "waiting";
}

/** An interrupted run is neither moving nor final: it can be resumed. */
export function isFinal(status: ShownStatus): boolean {
  return !isMoving(status) && status !== "interrupted";
}

export function statusIcon(status: ShownStatus): Html {
  return html`<svg class="icon ${toneOf(status)} is-${status}" viewBox="0 0 16 16" role="img" aria-label="${status}"><circle cx="8" cy="8" r="7.25"/><path d="${LOOKS[status].path}"/></svg>`;
}

export function statusPill(status: ShownStatus): Html {
  return html`<span class="pill ${toneOf(status)}"><span aria-hidden="true">${statusIcon(status)}</span>${status}</span>`;
}

/** The statuses that occur, the most urgent first. */
export function countByStatus(items: readonly { readonly status: ShownStatus }[]): [ShownStatus, number][] {
  const counts = new Map<ShownStatus, number>();
  for (const { status } of items) counts.set(status, (counts.get(status) ?? 0) + 1);
  return [...counts].sort(([a], [b]) => urgency(a) - urgency(b));
}

/** Trouble first, and among equals the least trusted. */
export function worstFirst(steps: readonly StepRecord[]): StepRecord[] {
  const trust = (step: StepRecord): number => step.trust_report?.trust ?? 0;
  return steps.toSorted((a, b) => urgency(a.status) - urgency(b.status) || trust(a) - trust(b));
}
