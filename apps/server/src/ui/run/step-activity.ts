import { takesDecision } from "@stepgate/core/host";
import type { StepDefinition, StepRecord } from "@stepgate/engine";
import { nodesOf } from "@stepgate/engine/internal";
import { html } from "hono/html";
import { type Html, time } from "../parts/elements.js";
import { count, shorten } from "../parts/format.js";
import { isMoving } from "../parts/status.js";
import type { RunView } from "./run-view.js";

export interface Activity {
  readonly title: string;
  readonly detail: Html;
}

/** For a step that sleeps, waits for an event or polls. */
export function activityOf(view: RunView, step: StepRecord): Activity | undefined {
  if (!isMoving(step.status)) return undefined;
  const waits = view.waits.filter((wait) => wait.step === step.name && wait.run_id === view.run.id);
  if (waits.some(takesDecision)) return undefined;
  const wait = waits.find(({ kind }) => kind === "timer" || kind === "event");
  if (wait) {
    const isTimer = wait.kind === "timer";
    const title = isTimer ? "Sleeping" : "Waiting for an event";
    const end = wait.expires_at && html` It ${isTimer ? "goes on" : "times out"} ${time(wait.expires_at)}.`;
    return { title, detail: html`${shorten(wait.message ?? title, 300).replace(/[^.!?]$/, "$&.")}${end}` };
  }
  const poll = definitionOf(view, step)?.poll;
  if (!poll) return undefined;
  const detail = html`Try ${count(step.rounds ?? 1)}, until <code>${poll.until}</code>. ${shorten(step.reason ?? "", 600)}`;
  return { title: "Polling", detail };
}

/** Undefined for a group's own record. */
export function definitionOf({ definition }: RunView, { name, group }: StepRecord): StepDefinition | undefined {
  const node = nodesOf(definition).find((candidate) => candidate.name === (group ?? name));
  if (node?.kind === "step") return node;
  if (!node || group === null) return undefined;
  return node.kind === "fan_out" ? node.branch : node.branches.find((branch) => `${group}/${branch.name}` === name);
}
