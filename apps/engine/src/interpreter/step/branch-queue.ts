import type { GroupDefinition } from "../../definition/definition.js";
import { afterSeconds } from "../../journal/clock.js";
import { isFinal, type StepRow } from "../../journal/rows.js";
import { deliverPending } from "../notifications/deliver.js";
import { ActiveStep, type GroupState } from "../session/active-step.js";
import type { Session } from "../session/session.js";
import { endsGroup } from "../trust/gate.js";
import { type Branch, outlookOf } from "./branches.js";
import { describeItem } from "./fan-out-items.js";
import type { JoinOutlook } from "./join-outlook.js";
import { runStep } from "./run-step.js";

/** How far a group's branches have got. It outlives a session, so a wake-up enters only the branches that are due. */
export class BranchQueue implements GroupState {
  readonly position: number;
  readonly timeoutSeconds: number | undefined;
  readonly deadline: number | undefined;
  halted = false;
  isLost = false;
  readonly #outlook: JoinOutlook;
  readonly #counted = new Set<number>();
  /** The branches that have begun and not ended. Each holds a place, even while it waits. */
  readonly #open = new Set<number>();
  #next = 0;

  constructor(
    { row, session }: ActiveStep,
    private readonly definition: GroupDefinition,
    readonly branches: readonly Branch[],
  ) {
    const seconds = definition.kind === "parallel" ? definition.timeout_seconds : undefined;
    this.position = row.position;
    this.timeoutSeconds = seconds;
    this.deadline = seconds === undefined ? undefined : afterSeconds(Date.parse(row.started_at), seconds);
    this.#outlook = outlookOf(definition, branches);
    for (const { name } of session.history.branches.of(row)) session.history.agenda.unattended.add(name);
  }

  /** Resolves when every branch that will run has ended. */
  async run({ session, span }: ActiveStep): Promise<void> {
    const { tasks, history } = session;
    const { unattended } = history.agenda;
    const entered = new Set<number>();
    const enter = (index: number): void => {
      const { name, definition, item } = this.branches[index] as Branch;
      const place = { name, position: this.position, branch: index, executor: definition.executor };
      entered.add(index);
      this.#open.add(index);
      tasks.spawn(async () => {
        const step = new ActiveStep(session, place, span, this);
        if (this.definition.kind === "fan_out" && !history.steps.has(name))
          step.note({ item: describeItem(item?.[this.definition.as], session.services) });
        const row = await runStep(step, definition, item);
        this.#count(session, index, row);
        if (row.error !== undefined) await deliverPending(session, name);
        this.#open.delete(index);
      });
    };
    for (;;) {
      const due = [...unattended].map((name) => history.steps.get(name));
      unattended.clear();
      const unfinished: number[] = [];
      // What has ended counts before anything goes on, since it may be a "no".
      for (const row of due) {
        if (row?.position !== this.position || row.branch === null) continue;
        if (entered.has(row.branch) || !this.branches[row.branch]) continue;
        if (!isFinal(row.status)) unfinished.push(row.branch);
        else {
          this.#open.delete(row.branch);
          this.#count(session, row.branch, row);
        }
      }
      for (const index of unfinished) enter(index);
      const { max_concurrency } = this.definition;
      for (; !this.halted && this.#next < this.branches.length && this.#open.size < max_concurrency; this.#next += 1)
        if (!history.steps.has((this.branches[this.#next] as Branch).name)) enter(this.#next);
      if (this.#open.size === 0) return;
      if (unattended.size === 0) await tasks.parkGroup();
    }
  }

  #count({ history, tasks }: Session, index: number, row: StepRow): void {
    if (this.#counted.has(index)) return;
    this.#counted.add(index);
    const outlook = this.#outlook;
    outlook.add(row, (this.branches[index] as Branch).definition.weight);
    const halted = this.halted || endsGroup(row) || (outlook.isLost && outlook.vetoed !== undefined);
    if (halted === this.halted && outlook.isLost === this.isLost) return;
    this.halted = halted;
    this.isLost = outlook.isLost;
    for (const open of this.#open) history.agenda.markDue((this.branches[open] as Branch).name);
    tasks.poke(0);
  }
}
