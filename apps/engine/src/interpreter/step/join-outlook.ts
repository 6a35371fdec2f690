import type { GroupDefinition } from "../../definition/definition.js";
import type { StepRow } from "../../journal/rows.js";

/** The join rounds to twelve places, and this must never call a group lost that it would pass. */
const ROUNDING = 1e-9;

/** What a group's finished branches already say about its gate. Adding a branch takes constant time. */
export class JoinOutlook {
  /** The first branch with a veto. */
  vetoed: StepRow | undefined;
  /** The first branch that is below the group's threshold. */
  weak: StepRow | undefined;
  #hasPassing = false;
  #gained = 0;
  #lost = 0;

  constructor(
    private readonly group: GroupDefinition,
    private totalWeight: number,
  ) {}

  add(row: StepRow, weight: number): void {
    if (row.status === "cancelled") return;
    if (row.status === "skipped") {
      this.totalWeight -= weight;
      return;
    }
    const trust = row.trust_report?.trust ?? 0;
    if (row.trust_report?.veto !== undefined) this.vetoed ??= row;
    if (trust < this.group.gate.confidence_threshold) this.weak ??= row;
    else this.#hasPassing = true;
    this.#gained += trust * weight;
    this.#lost += (1 - trust) * weight;
  }

  /** Whether the group will end the run, whatever the other branches give. */
  get isLost(): boolean {
    const { join, gate } = this.group;
    if (gate.on_low_confidence === "proceed" || join === "any_must_pass") return false;
    if (join === "all_must_pass") return (this.vetoed ?? this.weak) !== undefined;
    return 1 - this.#lost / this.totalWeight < gate.confidence_threshold - ROUNDING;
  }

  /** Whether the run may go on after the group, whatever the other branches give. */
  get isWon(): boolean {
    const { join, gate } = this.group;
    if (gate.on_low_confidence === "proceed") return true;
    if (join === "any_must_pass") return this.#hasPassing;
    return join !== "all_must_pass" && this.#gained / this.totalWeight >= gate.confidence_threshold;
  }
}
