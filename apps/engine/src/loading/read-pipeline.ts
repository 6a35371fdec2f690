import type { Problem } from "@stepgate/core";
import { isRecord } from "@stepgate/core/host";
import type { YamlSource } from "@stepgate/yaml-file";
import type { Limits } from "../config/schema.js";
import type { Variables } from "../config/variables.js";
import {
  ENDING_VARIABLES,
  type NodeDefinition,
  type NotificationDefinition,
  type Pipeline,
  type PipelineDefinition,
  stepsOf,
  toPipeline,
} from "../definition/definition.js";
import { didYouMean } from "../did-you-mean.js";
import type { Registry } from "../executors/registry.js";
import { type ChildCall, checkNotification, type PartContext } from "./check-parts.js";
import { checkSchedule, checkTrigger, refuseStrayMatchers } from "./check-start.js";
import { applyDraftRules, refuseUnlistedVariables } from "./draft-rules.js";
import { pipelineSchema, type WrittenPipeline } from "./pipeline-schema.js";
import { Place, withoutRefused } from "./place.js";
import { type NodeContext, readNodes } from "./read-nodes.js";
import { type Library, warnOfAdvisoryKeys } from "./read-step.js";
import { newFacts, TemplateChecker } from "./template-checker.js";

export interface Loader {
  readonly registry: Registry;
  readonly variables: Variables;
  readonly limits: Limits;
  readonly hasPrices: boolean;
}

export interface ReadPipeline {
  readonly name: string | undefined;
  readonly source: YamlSource;
  readonly problems: Problem[];
  /** Only of use if no problem is an error. */
  readonly pipeline: Pipeline | undefined;
  readonly children: readonly ChildCall[];
}

const FIRED_KEYS = ["escalate", "notify", "stopped", "completed", "failed", "interrupted"];
const EVENT_KEYS = [
  "source",
  "pipeline",
  "severity",
  "summary",
  "labels",
  "metadata",
  "fingerprint",
  "team",
  "raw",
  "received_at",
];

export async function readPipeline(
  source: YamlSource,
  library: Library,
  loader: Loader,
  isDraft: boolean,
): Promise<ReadPipeline> {
  const problems = [...source.problems];
  const children: ChildCall[] = [];
  const place = new Place(problems, source);
  const { value } = source;
  if (!isRecord(value)) {
    if (!source.hasErrors)
      place.error('A pipeline is a mapping with "name" and "steps", and this file has none. Add them.');
    return { name: undefined, source, problems, pipeline: undefined, children };
  }
  const checked = await place.check(pipelineSchema, value);
  const written = checked.valid ? checked.value : withoutRefused(pipelineSchema, checked, { name: "unnamed" });
  const name = checked.valid ? checked.value.name : typeof value.name === "string" ? value.name : undefined;
  if (!written) return { name, source, problems, pipeline: undefined, children };

  const { registry, variables, limits } = loader;
  const { include } = written.context_template;
  const ownNames = [...Object.keys(written.vars), ...include.map((path) => path.split(".").at(-1) ?? "")];
  const context: NodeContext = {
    registry,
    library,
    limits,
    children,
    executors: new Set(),
    visible: new Set(),
    facts: newFacts(variables, ownNames, written.vars),
    onStep: async (step) => (isDraft ? applyDraftRules(step.value, step.place, registry, variables) : undefined),
  };
  new TemplateChecker(context.facts, () => false).templates(written.concurrency_key, place.at("concurrency_key"));
  const steps = await readNodes(written.steps, place.at("steps"), context);
  const templates = new TemplateChecker(context.facts, (step) => context.visible.has(step), ENDING_VARIABLES);
  const notifications = await readNotifications(written, steps, place.at("notifications"), { ...context, templates });
  if (isDraft) refuseUnlistedVariables(value.notifications, place.at("notifications"), variables);
  await checkTrigger(written.trigger, place.at("trigger"));
  refuseStrayMatchers(value.trigger, written.trigger, place.at("trigger"));
  await checkSchedule(written.schedule, place.at("schedule"));
  checkSettings(written, place, loader);

  const { description, tags, version, stage, trigger, schedule, vars, budget, durable, concurrency_key } = written;
  const definition: PipelineDefinition = {
    name: written.name,
    description,
    tags,
    version,
    stage,
    trigger,
    schedule,
    vars,
    include,
    notifications,
    budget: budget && { max_tokens: budget.max_tokens, max_usd: budget.max_usd ?? budget.max_cost },
    on_interrupted: typeof durable === "object" ? durable.on_interrupted : durable ? "rerun" : undefined,
    max_resume_age_seconds: (typeof durable === "object" ? durable.max_resume_age_seconds : undefined) ?? 3600,
    concurrency_key,
    steps,
    reads_artifacts: templates.artifactReads,
    executors: [...context.executors],
    env_names: [...context.facts.envNames],
  };
  return { name, source, problems, pipeline: toPipeline(JSON.stringify(definition)), children };
}

async function readNotifications(
  written: WrittenPipeline,
  steps: readonly NodeDefinition[],
  place: Place,
  context: PartContext,
): Promise<PipelineDefinition["notifications"]> {
  const abortKeys = steps.flatMap((node) => [node, ...stepsOf(node)]).flatMap(({ gate }) => gate?.on_abort ?? []);
  const fired = [...new Set([...FIRED_KEYS, ...abortKeys])];
  const read: [string, NotificationDefinition[]][] = [];
  for (const [key, value] of Object.entries(written.notifications)) {
    if (!fired.includes(key)) {
      const fix = didYouMean(key, fired) ?? `Name it in a step's on_abort, or use one of: ${FIRED_KEYS.join(", ")}.`;
      place.at(key).warn(`Nothing fires the notification "${key}". ${fix}`);
    }
    const entries: NotificationDefinition[] = [];
    for (const [index, entry] of [value].flat().entries()) {
      const at = Array.isArray(value) ? place.at(key, index) : place.at(key);
      entries.push(await checkNotification(entry, at, at.at("config"), context));
    }
    read.push([key, entries]);
  }
  for (const key of new Set(
    abortKeys.filter((candidate) => candidate !== "notify" && !Object.hasOwn(written.notifications, candidate)),
  )) {
    place.warn(`A step's on_abort names the notification "${key}", which does not exist. Add it under notifications.`);
  }
  return Object.fromEntries(read);
}

function checkSettings(written: WrittenPipeline, place: Place, { hasPrices }: Loader): void {
  const { budget, vars, context_template } = written;
  warnOfAdvisoryKeys(written, place);
  warnOfAdvisoryKeys(budget, place.at("budget"));
  if ((budget?.max_usd ?? budget?.max_cost) !== undefined && !hasPrices) {
    place
      .at("budget")
      .warn("No model has a price, so a budget in dollars is never exceeded. Add pricing.models to the config.");
  }
  for (const name of ["steps", "artifacts", "pipeline_run_id", "pipeline_name", "current_step", "step_name"].filter(
    (key) => key in vars,
  )) {
    place.at("vars", name).warn(`The built-in variable "${name}" hides this one. Rename it.`);
  }
  for (const [index, path] of context_template.include.entries()) {
    if (EVENT_KEYS.includes(path.split(".")[0] ?? "")) continue;
    place
      .at("context_template", "include", index)
      .warn(`An event has no "${path}". Start the path with one of: ${EVENT_KEYS.join(", ")}.`);
  }
}
