import type { JsonValue } from "@stepgate/core";
import type { Claim, Write } from "../../journal/journal.js";
import {
  type ChildRow,
  isFinal,
  type NotificationRow,
  type Origin,
  type StepRow,
  type WaitRow,
} from "../../journal/rows.js";

/** Rows that durable calls made, by id and by the call that made them. */
class ByOrigin<Row extends { readonly origin: Origin }> {
  readonly byId = new Map<string, Row>();
  readonly #idsByStep = new Map<string, string[]>();

  put(id: string, row: Row): void {
    if (!this.byId.has(id)) this.#idsByStep.set(row.origin.step, [...(this.#idsByStep.get(row.origin.step) ?? []), id]);
    this.byId.set(id, row);
  }

  ofStep(step: string): Row[] {
    return this.#idsByStep.get(step)?.map((id) => this.byId.get(id) as Row) ?? [];
  }

  /** The latest that the call made, in any attempt. */
  find({ step, key }: Origin): Row | undefined {
    return this.ofStep(step).findLast(({ origin }) => origin.key === key);
  }
}

/** A run's journal in memory: what was read at the claim, and each write since. */
export class History {
  readonly steps = new Map<string, StepRow>();
  readonly memos: Map<string, JsonValue>;
  readonly waits = new ByOrigin<WaitRow>();
  readonly children = new ByOrigin<ChildRow>();
  readonly notifications: NotificationRow[];
  /** The waits and children that could still change. */
  readonly #open = new Set<string>();

  constructor(claim: Claim) {
    for (const step of claim.steps) this.steps.set(step.name, step);
    this.memos = new Map(claim.memos);
    this.notifications = [...claim.notifications];
    this.update(claim);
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

  update({ waits = [], children = [] }: { waits?: readonly WaitRow[]; children?: readonly ChildRow[] }): void {
    for (const wait of waits) {
      this.waits.put(wait.token, wait);
      this.#mark(wait.token, wait.status === "open");
    }
    for (const child of children) {
      this.children.put(child.id, child);
      this.#mark(child.id, !isFinal(child.status));
    }
  }

  apply(write: Write): void {
    if (write.kind === "step") this.steps.set(write.step.name, write.step);
    else if (write.kind === "memo") this.memos.set(write.key, write.value);
    else if (write.kind === "wait") this.update({ waits: [write.wait] });
    else if (write.kind === "notification") this.notifications[write.notification.sequence] = write.notification;
    else if (write.kind === "child") {
      const { id, status, reason, completed_at, final_step, origin } = write.child.run;
      this.update({ children: [{ id, status, reason, completed_at, final_step, origin: origin as Origin }] });
    }
  }

  #mark(id: string, open: boolean): void {
    if (open) this.#open.add(id);
    else this.#open.delete(id);
  }
}
