import { isRecord } from "@stepgate/core/host";
import { closestName, compileCondition } from "@stepgate/core/template";
import type { z } from "zod";
import type { Limits } from "../config/schema.js";
import {
  type FanOutDefinition,
  type NodeDefinition,
  type ParallelDefinition,
  type StepDefinition,
  stepsOf,
  variableName,
} from "../definition/definition.js";
import type { PartContext } from "./check-parts.js";
import { refuseMisplacedKeys } from "./misplaced-keys.js";
import { type Place, withoutRefused } from "./place.js";
import { gateOf, type Library, type Resolved, readStep, resolveUse, warnOfAdvisoryKeys } from "./read-step.js";
import { branchSchema, fanOutSchema, GATE_KEY_NAMES, parallelSchema, stepSchema } from "./step-schema.js";
import { type PipelineFacts, TemplateChecker } from "./template-checker.js";

const GROUP_KINDS = ["parallel", "fan_out"] as const;

interface Outline {
  readonly kind: NodeDefinition["kind"];
  readonly resolved: Resolved | undefined;
  readonly branches: readonly (Resolved | undefined)[];
}

export interface NodeContext extends Omit<PartContext, "templates"> {
  readonly library: Library;
  readonly limits: Limits;
  readonly facts: PipelineFacts;
  /** Filled as the steps are read. */
  readonly visible: Set<string>;
  /** Hears of each step, with `use` resolved. */
  onStep(step: Resolved): Promise<void>;
}

/** Reads a pipeline's `steps`. One that cannot be read is reported and left out. */
export async function readNodes(
  items: readonly unknown[],
  place: Place,
  context: NodeContext,
): Promise<NodeDefinition[]> {
  const outlines = items.map((item, index) => outline(item, place.at(index), context.library));
  for (const part of outlines.flatMap(({ resolved, branches }) => [resolved, ...branches]))
    claimName(part, context.facts.allSteps);

  const nodes: NodeDefinition[] = [];
  for (const { kind, resolved, branches } of outlines) {
    if (!resolved) continue;
    for (const step of kind === "parallel" ? branches : [resolved]) if (step) await context.onStep(step);
    const node = await (kind === "parallel"
      ? readParallel(resolved, branches, context)
      : kind === "fan_out"
        ? readFanOut(resolved, context)
        : readPlainStep(resolved, context));
    if (node) nodes.push(node);
    for (const { name, on_failure } of node ? stepsOf(node) : []) {
      if (on_failure.policy !== "continue") continue;
      const names = { step: [name], fan_out: [`${node?.name}/`], parallel: [name, `${node?.name}/${name}`] }[kind];
      for (const readable of names) context.facts.mayHaveFailed.add(variableName(readable));
    }
    const name = nameOf(resolved);
    const inner =
      kind === "fan_out" ? [`${name}/`] : branches.flatMap((branch) => [nameOf(branch), `${name}/${nameOf(branch)}`]);
    for (const readable of [name, ...inner]) context.visible.add(variableName(readable));
  }
  return nodes;
}

function outline(item: unknown, place: Place, library: Library): Outline {
  const keys = isRecord(item) ? Object.keys(item).filter((key) => !key.startsWith("x-")) : [];
  const kind = GROUP_KINDS.find((candidate) => keys.includes(candidate));
  if (!kind || !isRecord(item)) {
    const meant = keys.length === 1 ? closestName(keys[0] ?? "", [...GROUP_KINDS]) : undefined;
    if (meant) place.at(keys[0] ?? "").error(`Unknown key "${keys[0]}". Did you mean "${meant}"?`);
    return { kind: "step", resolved: meant ? undefined : resolveUse(item, place, library), branches: [] };
  }
  // A `when` or a threshold that slipped out of its group must not be dropped in silence.
  for (const key of keys.filter((other) => other !== kind && !(other in { readiness: 0, include_approx_cost: 0 }))) {
    place
      .at(key)
      .error(place.at(key).explainIfForeign() ?? `"${key}" stands beside "${kind}". Indent it, so that it is inside.`);
  }
  warnOfAdvisoryKeys(item, place);
  const [value, inner] = [item[kind], place.at(kind)];
  if (kind === "fan_out") return { kind, resolved: resolveUse(value, inner, library), branches: [] };
  const steps: unknown[] = isRecord(value) && Array.isArray(value.steps) ? value.steps : [];
  const branches = steps.map((branch, index) => {
    if (!isRecord(branch) || !GROUP_KINDS.some((nested) => nested in branch))
      return resolveUse(branch, inner.at("steps", index), library);
    inner
      .at("steps", index)
      .error("A group cannot be a branch of another. Put the inner one in a pipeline of its own, and call that.");
    return undefined;
  });
  return { kind, resolved: { value, place: inner }, branches };
}

function nameOf(resolved: Resolved | undefined): string {
  return isRecord(resolved?.value) ? String(resolved.value.name ?? "") : "";
}

function claimName(resolved: Resolved | undefined, taken: Set<string>): void {
  const name = nameOf(resolved);
  if (name === "") return;
  if (taken.has(variableName(name)))
    resolved?.place
      .at("name")
      .error(`Another step is already called "${name}" ("-" and "_" count as the same). Rename one.`);
  taken.add(variableName(name));
}

function partContext(context: NodeContext, locals: readonly string[] = []): PartContext {
  return { ...context, templates: new TemplateChecker(context.facts, (name) => context.visible.has(name), locals) };
}

async function checkWritten<Schema extends z.ZodObject>(
  schema: Schema,
  resolved: Resolved,
  { registry }: NodeContext,
): Promise<z.output<Schema> | undefined> {
  const { value, place } = await refuseMisplacedKeys(resolved, schema.shape, registry);
  const checked = await place.check(schema, value);
  return checked.valid ? (checked.value as z.output<Schema>) : withoutRefused(schema, checked);
}

async function readPlainStep(resolved: Resolved, context: NodeContext): Promise<StepDefinition | undefined> {
  const written = await checkWritten(stepSchema, resolved, context);
  return written && readStep(written, gateOf(written), resolved.place, partContext(context));
}

async function readParallel(
  resolved: Resolved,
  outlined: Outline["branches"],
  context: NodeContext,
): Promise<ParallelDefinition | undefined> {
  const written = await checkWritten(parallelSchema, resolved, context);
  const branches: StepDefinition[] = [];
  for (const branch of outlined) {
    const step = branch && (await checkWritten(branchSchema, branch, context));
    if (!step) continue;
    const hasGate = GATE_KEY_NAMES.some((key) => (branch.value as Record<string, unknown>)[key] != null);
    branches.push(await readStep(step, hasGate ? gateOf(step) : null, branch.place, partContext(context)));
  }
  if (!written) return undefined;
  const { name, description, when, join, max_concurrency, timeout_seconds } = written;
  warnOfAdvisoryKeys(written, resolved.place);
  const { templates } = partContext(context);
  templates.condition(when, resolved.place.at("when"));
  return {
    kind: "parallel",
    name,
    description,
    when,
    gate: gateOf(written),
    join,
    max_concurrency,
    timeout_seconds,
    branches,
    reads_artifacts: templates.artifactReads,
  };
}

async function readFanOut(resolved: Resolved, context: NodeContext): Promise<FanOutDefinition | undefined> {
  const written = await checkWritten(fanOutSchema, resolved, context);
  if (!written) return undefined;
  const { place } = resolved;
  const { name, description, as, join, max_concurrency, max_items, on_empty } = written;
  if (max_items > context.limits.max_items) {
    place
      .at("max_items")
      .error(`max_items may be at most ${context.limits.max_items}. Lower it, or raise limits.max_items.`);
  }
  if (["steps", "artifacts", "fan_out_index", "fan_out_total"].includes(as))
    place.at("as").error(`"${as}" is a built-in variable. Choose another name.`);

  const itemNames = [as, "fan_out_index", "fan_out_total"];
  const filtersItems = readsAny(written.when, itemNames);
  const when = filtersItems ? undefined : written.when;
  // A bare `steps.x.hosts` can mean nothing but the expression.
  const over =
    typeof written.over === "string" && !/\{[{%]|^\s*\[/.test(written.over) ? `{{ ${written.over} }}` : written.over;
  const { templates } = partContext(context);
  templates.condition(when, place.at("when"));
  templates.templates(over, place.at("over"));
  const branch = await readStep(
    { ...written, when: filtersItems ? written.when : undefined },
    null,
    place,
    partContext(context, itemNames),
  );
  return {
    kind: "fan_out",
    name,
    description,
    when,
    gate: gateOf(written),
    join,
    max_concurrency,
    over,
    as,
    max_items,
    on_empty,
    branch,
    reads_artifacts: templates.artifactReads,
  };
}

function readsAny(condition: string | undefined, names: readonly string[]): boolean {
  try {
    return (
      condition !== undefined &&
      compileCondition(condition).references.some(({ path }) => names.includes(path[0] ?? ""))
    );
  } catch {
    // The checker reports the syntax error.
    return false;
  }
}
