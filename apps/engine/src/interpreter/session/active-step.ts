import { StepgateError, type StepReport } from "@stepgate/core";
import { costOf } from "@stepgate/trust";
import type { Span } from "../../api/tracer.js";
import { afterSeconds, earliest, isoTime } from "../../journal/clock.js";
import type { Clearance, Conditions, Write } from "../../journal/commands.js";
import type { StepRow } from "../../journal/rows.js";
import type { Session } from "./session.js";

/** What the branches of one group share. */
export interface GroupState {
  readonly deadline: number | undefined;
  readonly timeoutSeconds: number | undefined;
  /** Set once the group's verdict is certain. Calls in progress finish, and no other begins. */
  halted: boolean;
  /** Set once the join cannot pass. Branches go on with their work, but nobody is asked anything more. */
  isLost: boolean;
}

/** The code of the error that ends a branch because its group's verdict is certain. */
export const HALTED = "group_halted";

export function haltedError(): StepgateError {
  return new StepgateError("Another branch ended the run.", { code: HALTED });
}

/** The least time that a poll's last try gets. */
const LAST_TRY_MS = 2_000;

export type StepPlace = Pick<StepRow, "name" | "position" | "branch" | "executor">;

/** One step's, branch's or group's row while it changes. */
export class ActiveStep {
  row: StepRow;
  readonly span: Span | undefined;
  #startedAt: number;
  #isStored: boolean;
  #hasRefusal = false;

  constructor(
    readonly session: Session,
    place: StepPlace,
    parentSpan: Span | undefined,
    readonly group?: GroupState,
  ) {
    const stored = session.history.steps.get(place.name);
    this.#startedAt = stored ? Date.parse(stored.started_at) : session.now();
    this.#isStored = stored !== undefined;
    const { name, position, branch, executor } = place;
    this.row = stored ?? { name, position, branch, executor, status: "running", started_at: isoTime(this.#startedAt) };
    this.span = session.spans.start({ kind: branch === null ? "step" : "branch", name, executor }, parentSpan);
  }

  get name(): string {
    return this.row.name;
  }

  /** What `now()` gives in its templates: when it, or its latest try, began. That is stored, so a restart changes nothing. */
  readonly now = (): number => this.row.poll?.triedAt ?? this.#startedAt;

  /** When its `poll` runs out. */
  get pollEndsAt(): number | undefined {
    return this.row.poll && afterSeconds(this.#startedAt, this.row.poll.for_seconds);
  }

  /** When its group or its `poll` cuts any call short. */
  get deadline(): number | undefined {
    const { pollEndsAt, group } = this;
    if (pollEndsAt === undefined) return group?.deadline;
    return earliest([group?.deadline, Math.max(pollEndsAt, this.now() + LAST_TRY_MS)]);
  }

  /** For a step that was held back before it began. */
  restartClock(): void {
    this.#startedAt = this.session.now();
    this.note({ started_at: isoTime(this.#startedAt) });
  }

  /** As `save`, if the journal finds that the conditions hold. Gives undefined if the run may not go on. */
  async begin(change: Partial<StepRow>, conditions: Conditions): Promise<Clearance | undefined> {
    const before = this.row;
    const row = Object.assign({}, before, change);
    this.#isStored = true;
    const clearance = await this.session.begin(row, conditions);
    if (clearance?.outcome !== "begun") return clearance;
    if (this.row === before) this.row = row;
    else {
      // An earlier attempt reported its usage meanwhile, and stored the row as it was.
      this.save(change);
      await this.session.flushed();
    }
    return clearance;
  }

  /** The veto that any attempt of this call has reported, for as long as the call is the step's latest. */
  vetoOf(callId: string): string | undefined {
    const { call } = this.row;
    return call?.id === callId ? call.veto : undefined;
  }

  /** Whether a wait of the present call was answered, and its executor has not acted on that. */
  get hasUnreadAnswer(): boolean {
    const { call } = this.row;
    if (!call) return false;
    const answers = this.session.history.waits
      .ofStep(this.name)
      .filter(({ status, origin }) => status === "settled" && origin.key.startsWith(`${call.id} `));
    return answers.length > (call.answersRead ?? 0);
  }

  /** Vetoes the present call. The first reason stands. */
  veto(reason: string): void {
    const { call } = this.row;
    if (call && call.veto === undefined) this.save({ call: { ...call, veto: reason } });
  }

  /** Changes the row in memory; the next `save` stores it. */
  note(change: Partial<StepRow>): void {
    // A row that was handed to the journal must not change, and copying is most of what a step costs here.
    this.row = Object.assign(this.#isStored ? Object.assign({}, this.row) : this.row, change);
    this.#isStored = false;
  }

  save(change: Partial<StepRow>, ...alongside: Write[]): void {
    this.note(change);
    this.#isStored = true;
    const { call, ceiling, trust_report } = this.row;
    const veto = call?.veto ?? ceiling?.veto ?? trust_report?.veto;
    if (veto !== undefined) this.noteRefusal(veto);
    this.session.write({ kind: "step", step: this.row }, ...alongside);
  }

  /** So that any later step of the tree of runs can find it with one read. */
  noteRefusal(reason: string): void {
    if (this.#hasRefusal) return;
    this.#hasRefusal = true;
    const { run, services } = this.session;
    const rootId = run.ancestors.at(-1)?.runId ?? run.id;
    this.session.write({
      kind: "refusal",
      rootId,
      reason: services.variables.secrets.maskText(`At "${this.name}": ${reason}`),
    });
  }

  /** Stores the result and the verdict together. */
  finish(change: Partial<StepRow>, ...alongside: Write[]): StepRow {
    this.note(change);
    this.save({ call: undefined, duration_ms: Math.max(0, this.session.now() - this.#startedAt) }, ...alongside);
    this.session.spans.end(this.span, this.row);
    return this.row;
  }

  /** Counts a call's usage at once, so that neither a failure nor a crash can hide it from a budget. */
  spend({ provider, model, usage }: StepReport): void {
    const [input_tokens, output_tokens] = [wholeTokens(usage?.input_tokens), wholeTokens(usage?.output_tokens)];
    const { run, services, definition } = this.session;
    const cached = {
      cache_read_tokens: wholeTokens(usage?.cache_read_tokens),
      cache_write_tokens: wholeTokens(usage?.cache_write_tokens),
    };
    const costUsd = costOf(
      { provider: provider ?? null, model: model ?? null, input_tokens, output_tokens, ...cached },
      services.prices,
    );
    const runIds = [run.id, ...run.ancestors.map(({ runId }) => runId)];
    this.session.write({ kind: "spend", runIds, tokens: input_tokens + output_tokens, costUsd });
    if (costUsd === null && input_tokens + output_tokens > 0) this.note({ unpriced: true });
    this.save({
      input_tokens: (this.row.input_tokens ?? 0) + input_tokens,
      output_tokens: (this.row.output_tokens ?? 0) + output_tokens,
      cost_usd: costUsd === null ? this.row.cost_usd : (this.row.cost_usd ?? 0) + costUsd,
    });
    if (costUsd === null && [definition, ...run.ancestors].some(({ budget }) => budget?.max_usd !== undefined)) {
      services.logger.warn(
        `The model "${model}" has no price, so max_usd does not count it. Add it to pricing.models.`,
        { run_id: run.id, step: this.name },
      );
    }
  }
}

function wholeTokens(count: unknown): number {
  return typeof count === "number" && count > 0 && Number.isSafeInteger(Math.ceil(count)) ? Math.ceil(count) : 0;
}
