import type { CheckedOutput, ChildRunRequest, PipelineEvent } from "@stepgate/core";
import { isRecord, valueAt } from "@stepgate/core/host";
import { STARTED } from "@stepgate/core/template";
import { type NodeDefinition, type PipelineDefinition, variableName } from "../../definition/definition.js";
import type { RunRow, RunVerdict, StepRow } from "../../journal/rows.js";
import type { Masker } from "../../masking/masker.js";
import { Withheld } from "../../masking/withheld.js";
import { isShared, shareEvent, weigh, withOwnParts } from "../../shared-parts.js";

type Variables = Record<string, unknown>;

/** What a run's templates can read. */
export class Scope {
  /** As executors get it. */
  readonly event: PipelineEvent;
  readonly steps: Variables = {};
  /** The variables that hold the author's own constants. */
  readonly trusted: Set<string>;
  /** By each name that a template may use for them. */
  readonly skipped = new Set<string>();
  /** The step that each entry of `steps` shows. */
  readonly owners = new Map<unknown, StepRow>();
  /** How many of the pipeline's steps it shows. */
  size = 0;
  readonly #base: Variables;
  readonly #restored: PipelineEvent;
  #shared: PipelineEvent | undefined;
  #eventBytes: number | undefined;

  /** With no masker, what is masked in the rows stays masked. */
  constructor(
    run: Pick<RunRow, "id" | "normalised_context" | "masks">,
    definition: PipelineDefinition,
    private readonly masker?: Masker,
  ) {
    const event = masker?.restore(run.normalised_context, run.masks) ?? run.normalised_context;
    this.#restored = event;
    this.event = withOwnParts(event);
    const included = readIncludes(event, definition.include);
    const { source, severity, summary, labels, metadata, team } = event;
    this.#base = {
      ...metadata,
      source,
      labels,
      metadata,
      team,
      context: event,
      // Left undefined when absent, so that they print as nothing and `default` applies.
      ...(severity === null ? undefined : { severity }),
      ...(summary === null ? undefined : { summary }),
      ...definition.vars,
      ...included,
      // Only if they are declared, so that they hide nothing in a pipeline from before there were inputs.
      ...(definition.inputs && { inputs: event.inputs ?? {} }),
      pipeline_run_id: run.id,
      pipeline_name: definition.name,
      steps: this.steps,
      artifacts: {},
      current_step: null,
      step_name: null,
    };
    this.trusted = new Set(Object.keys(definition.vars).filter((name) => !Object.hasOwn(included, name)));
  }

  get eventBytes(): number {
    this.#eventBytes ??= weigh(this.#restored);
    return this.#eventBytes;
  }

  /** A child's event, which shares what it takes over unchanged. `check` copies the rest. It has only the inputs that are given. */
  childEvent({ event, inputs = {} }: ChildRunRequest, check: (changes: object) => unknown): PipelineEvent {
    const changes = { ...event, inputs };
    this.#shared ??= shareEvent(this.#restored);
    const inherited = this.#shared.metadata;
    const kept = Object.entries(changes.metadata ?? {}).filter(
      ([key, value]) => isShared(inherited[key]) && value === this.event.metadata[key],
    );
    const withKept = (metadata: object | undefined, read: (key: string) => unknown): object | false =>
      kept.length > 0 && { metadata: { ...metadata, ...Object.fromEntries(kept.map(([key]) => [key, read(key)])) } };
    const own = check({ ...changes, ...withKept(changes.metadata, () => null) }) as Partial<PipelineEvent>;
    return shareEvent({
      ...this.#shared,
      source: "sub-pipeline",
      ...own,
      ...withKept(own.metadata, (key) => inherited[key]),
    });
  }

  variablesFor(step: string | null, locals?: Readonly<Variables>): Variables {
    const variables = { ...this.#base };
    variables.current_step = step;
    variables.step_name = step;
    return locals ? { ...variables, ...locals } : variables;
  }

  /** For the steps of `finally`. */
  showVerdict({ status, reason }: RunVerdict): void {
    Object.assign(this.#base, { run_status: status, run_reason: reason });
    this.trusted.delete("run_status");
    this.trusted.delete("run_reason");
  }

  /** Makes a finished step, or a finished group with its branches, readable. One with no row was never reached. */
  add(node: NodeDefinition, row: StepRow | undefined, branches: readonly StepRow[]): void {
    this.size += 1;
    const results: Variables[] = [];
    for (const branch of branches) {
      const own = node.kind === "parallel" ? node.branches[branch.branch ?? -1]?.name : undefined;
      const view = this.#register(branch, own ? [own, branch.name] : [branch.name]);
      if (view) results.push(view);
    }
    if (node.kind === "parallel") {
      for (const { name } of node.branches) if (!Object.hasOwn(this.steps, name)) this.#skip(name);
    }
    if (!row) this.#skip(node.name);
    const view = row && this.#register(row, [row.name], node.kind === "step" ? undefined : { results });
    if (view && branches.some(({ attempts }) => attempts)) markStarted(view);
  }

  /** `steps`, with a step that has not finished in it too, for that step's own checks. */
  stepsWith(names: readonly string[], output: CheckedOutput): Variables {
    const steps: Variables = Object.defineProperties({}, Object.getOwnPropertyDescriptors(this.steps));
    defineNames(steps, names, viewOf(output));
    return steps;
  }

  #register(row: StepRow, names: readonly string[], extra?: Variables): Variables | undefined {
    if (row.status === "skipped") {
      for (const name of names) this.#skip(name);
      return undefined;
    }
    const view = viewOf(this.masker?.restore(readableOutput(row), row.masks) ?? readableOutput(row), extra);
    defineNames(this.steps, names, view);
    this.owners.set(view, row);
    if (row.attempts) markStarted(view);
    return view;
  }

  #skip(name: string): void {
    this.skipped.add(name).add(variableName(name));
  }
}

function markStarted(view: Variables): void {
  Object.defineProperty(view, STARTED, { value: true });
}

/** A row's output as later steps see it: a failed step has one too, and a branch's confidence is its trust. */
export function readableOutput(row: StepRow): CheckedOutput {
  if (!row.output)
    return { confidence: 0, summary: row.error ?? row.reason ?? "", next_step_context: "", fields: { failed: true } };
  return row.branch === null ? row.output : { ...row.output, confidence: row.trust_report?.trust ?? 0 };
}

/** The fields beside the contract's own keys, which win. */
export function flatten(output: CheckedOutput): Variables {
  const { confidence, summary, next_step_context, proceed, proceed_reason, reasoning, fields } = output;
  const flat: Variables = { confidence, summary, next_step_context };
  if (proceed !== undefined) flat.proceed = proceed;
  if (proceed_reason !== undefined) flat.proceed_reason = proceed_reason;
  if (reasoning !== undefined) flat.reasoning = reasoning;
  for (const key of Object.keys(fields))
    if (key !== "raw_response" && !Object.hasOwn(flat, key)) put(flat, key, fields[key]);
  return flat;
}

function viewOf(output: CheckedOutput, extra?: Variables): Variables {
  const view = Object.assign(flatten(output), extra);
  if (view.proceed === undefined) view.proceed = true;
  if (!Object.hasOwn(view, "output")) hide(view, "output", view);
  else if (isRecord(view.output) && !(view.output instanceof Withheld)) view.output = withOwnKeys(view.output, view);
  return view;
}

/** A field called `output` stays readable, but cannot pass itself off as the step's own keys. */
function withOwnKeys(field: Variables, flat: Variables): Variables {
  const merged = { ...field };
  for (const key of Object.getOwnPropertyNames(flat)) {
    if (key === "confidence" || key === "summary" || !Object.hasOwn(field, key)) hide(merged, key, flat[key]);
  }
  return merged;
}

/** The first name is listed; the others, and each with `_` for `-`, can only be read. */
export function defineNames(target: Variables, names: readonly string[], value: unknown): void {
  for (const name of names) {
    if (name.includes("-")) hide(target, variableName(name), value);
    (name === names[0] ? put : hide)(target, name, value);
  }
}

/** Assigning to `__proto__` would not make a field. */
function put(target: Variables, key: string, value: unknown): void {
  if (key === "__proto__") Object.defineProperty(target, key, { value, enumerable: true, configurable: true });
  else target[key] = value;
}

function hide(target: Variables, key: string, value: unknown): void {
  Object.defineProperty(target, key, { value, enumerable: false, configurable: true });
}

function readIncludes(event: PipelineEvent, paths: readonly string[]): Variables {
  const entries = paths.map((path) => [path.split(".").at(-1), valueAt(event, path.split("."))]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined && value !== null));
}
