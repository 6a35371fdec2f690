import type { JsonValue } from "@stepgate/core";
import type { HistoryRows, Write } from "../../journal/commands.js";
import {
  type ChildRow,
  isFinal,
  type NotificationRow,
  type Origin,
  type StepRow,
  type WaitRow,
} from "../../journal/rows.js";
import { weigh } from "../../shared-parts.js";
import { Agenda } from "./agenda.js";
import { BranchRows } from "./branch-rows.js";

/** About what a row takes in memory, besides the outside data in it. */
const ROW_BYTES = 1_000;

/** Rows that durable calls made, by id and by the call that made them. */
class ByOrigin<Row extends { readonly origin: Origin }> {
  readonly byId = new Map<string, Row>();
  readonly #byStep = new Map<string, Map<string, Row>>();

  put(id: string, row: Row): void {
    this.byId.set(id, row);
    this.#byStep.set(row.origin.step, (this.#byStep.get(row.origin.step) ?? new Map()).set(id, row));
  }

  ofStep(step: string): Row[] {
    return [...(this.#byStep.get(step)?.values() ?? [])];
  }

  /** The latest that the call made, in any attempt. */
  find({ step, key }: Origin): Row | undefined {
    return this.ofStep(step).findLast(({ origin }) => origin.key === key);
  }
}

/** A run's journal in memory: what was read, and each write since. */
export class History {
  readonly steps = new Map<string, StepRow>();
  readonly branches: BranchRows = new BranchRows();
  readonly memos = new Map<string, JsonValue>();
  readonly waits = new ByOrigin<WaitRow>();
  readonly children = new ByOrigin<ChildRow>();
  readonly interruptedChildren = new Set<string>();
  /** By sequence. */
  readonly notifications = new Map<number, NotificationRow>();
  readonly agenda: Agenda = new Agenda();
  /** The last of the journal's changes that it has read. */
  cursor = 0;
  /** The waits and children that could still change. */
  readonly #open = new Set<string>();
  #dataBytes = 0;

  /** An estimate. */
  get bytes(): number {
    const { steps, memos, waits, children, notifications } = this;
    const rows = steps.size + memos.size + waits.byId.size + children.byId.size + notifications.size;
    return rows * ROW_BYTES + this.#dataBytes;
  }

  get openIds(): string[] {
    return [...this.#open];
  }

  isOpen(id: string): boolean {
    return this.#open.has(id);
  }

  hasOpen(step: string): boolean {
    if (this.#open.size === 0) return false;
    return (
      this.waits.ofStep(step).some(({ token }) => this.isOpen(token)) ||
      this.children.ofStep(step).some(({ id }) => this.isOpen(id))
    );
  }

  /** Takes rows that were read from the journal. Each step that they change is due. */
  update({
    steps = [],
    memos,
    waits = [],
    children = [],
    notifications = [],
    cursor = this.cursor,
  }: Partial<HistoryRows>): void {
    // A later read has overtaken this one.
    if (cursor < this.cursor) return;
    this.cursor = cursor;
    for (const step of steps) {
      this.apply({ kind: "step", step });
      this.agenda.markDue(step.name);
    }
    for (const [key, value] of memos ?? []) this.apply({ kind: "memo", key, value });
    for (const notification of notifications) this.apply({ kind: "notification", notification });
    for (const wait of waits) {
      // A read that began before the wait closed can come back after one that says so.
      if (wait.status === "open" && this.waits.byId.has(wait.token) && !this.isOpen(wait.token)) continue;
      this.apply({ kind: "wait", wait });
      if (wait.status !== "open") this.agenda.markDue(wait.step);
    }
    for (const child of children) {
      if (this.children.byId.has(child.id) && !this.isOpen(child.id)) continue;
      this.#putChild(child);
      if (isFinal(child.status)) this.agenda.markDue(child.origin.step);
    }
  }

  apply(write: Write): void {
    if (write.kind === "step") {
      const { step } = write;
      this.#dataBytes += weighStep(step) - weighStep(this.steps.get(step.name));
      this.steps.set(step.name, step);
      this.branches.put(step);
    } else if (write.kind === "memo") {
      this.#dataBytes += weigh(write.value);
      this.memos.set(write.key, write.value);
    } else if (write.kind === "wait") {
      const { wait } = write;
      this.#dataBytes += weigh(wait) - weigh(this.waits.byId.get(wait.token));
      this.waits.put(wait.token, wait);
      mark(this.#open, wait.token, wait.status === "open");
    } else if (write.kind === "notification") this.notifications.set(write.notification.sequence, write.notification);
    else if (write.kind === "child") {
      const { id, status, reason, completed_at, final_step, origin } = write.child.run;
      this.#putChild({ id, status, reason, completed_at, final_step, origin: origin as Origin });
    }
  }

  #putChild(child: ChildRow): void {
    this.children.put(child.id, child);
    mark(this.#open, child.id, !isFinal(child.status));
    mark(this.interruptedChildren, child.id, child.status === "interrupted");
  }
}

function mark(ids: Set<string>, id: string, isIn: boolean): void {
  if (isIn) ids.add(id);
  else ids.delete(id);
}

function weighStep(row: StepRow | undefined): number {
  return row ? weigh(row.output) + weigh(row.prompt) + weigh(row.raw_response) : 0;
}
