import { createHash } from "node:crypto";
import { isRecord, jsonSchemaOf } from "@stepgate/core/host";
import type { YamlSource } from "@stepgate/yaml-file";
import type { z } from "zod";
import type { CheckDefinition, Gate, Grounding, StepDefinition, Verifier } from "../definition/definition.js";
import { FAILURE_CHANNEL } from "../definition/definition.js";
import { didYouMean } from "../did-you-mean.js";
import { checkCheck, checkExecutorUse, checkNotification, type PartContext } from "./check-parts.js";
import type { Place } from "./place.js";
import { ADVISORY_KEYS, type stepSchema } from "./step-schema.js";

type WrittenStep = z.output<typeof stepSchema> & { readonly weight?: number };
export type Library = ReadonlyMap<string, YamlSource>;

const DEFAULT_JUDGE = "grounding-judge";

export interface Resolved {
  readonly value: unknown;
  readonly place: Place;
}

/** Fills a step in from the library step that it uses. Undefined if that is missing or broken, which is reported. */
export function resolveUse(value: unknown, place: Place, library: Library): Resolved | undefined {
  if (!isRecord(value) || value.use == null) return { value, place };
  const name = String(value.use);
  const source = library.get(name);
  if (!source || !isRecord(source.value)) {
    const add = `Add a file with "name: ${name}" to step_library_dir, or mend the one that is there.`;
    place.at("use").error(`The library has no step "${name}". ${didYouMean(name, library.keys()) ?? add}`);
    return undefined;
  }
  const [shared, own] = [source.value.executor_config, value.executor_config];
  const config = isRecord(shared) && isRecord(own) ? { executor_config: { ...shared, ...own } } : undefined;
  return { value: { ...source.value, ...value, ...config }, place: place.using(source) };
}

export function warnOfAdvisoryKeys(written: object | undefined, place: Place): void {
  for (const key of Object.keys(ADVISORY_KEYS)) {
    if (written && key in written) place.at(key).warn(`"${key}" has no effect in Stepgate. It can be removed.`);
  }
}

export function gateOf({ confidence_threshold, on_low_confidence, on_abort }: Gate): Gate {
  return { confidence_threshold, on_low_confidence, on_abort };
}

export async function readStep(
  written: WrittenStep,
  gate: Gate | null,
  place: Place,
  outer: PartContext,
): Promise<StepDefinition> {
  const { name, prompt_template, when, loop_until } = written;
  warnOfAdvisoryKeys(written, place);
  outer.templates.condition(when, place.at("when"));
  const context = { ...outer, templates: outer.templates.with(loop_until ? ["loop"] : []) };
  context.templates.templates(prompt_template, place.at("prompt_template"));

  const executor_config = await checkExecutorUse(written, name, prompt_template, place, context);
  const verifier = await readVerifier(written, place.at("verifier"), context);
  const grounding = await readGrounding(written, place.at("grounding"), context);
  const checks: CheckDefinition[] = [];
  const checkContext = { ...context, templates: context.templates.with([], [name]) };
  for (const [index, check] of written.deterministic_checks.entries()) {
    checks.push(await checkCheck(check, index, place.at("deterministic_checks", index), checkContext));
  }
  const hasSignals = verifier || grounding?.enforce || written.calibration?.enforce || checks.length > 0;
  if (hasSignals && gate?.confidence_threshold === 0 && gate.on_low_confidence !== "proceed") {
    const message =
      "At a threshold of 0 this gate passes even when a check fails or a verifier or judge breaks. Raise it, or set on_low_confidence: proceed if that is meant.";
    place.at("confidence_threshold").warn(message);
  }
  const on_failure = await readOnFailure(written, place.at("on_failure", "webhook"), outer);
  return {
    kind: "step",
    name,
    description: written.description,
    executor: written.executor,
    executor_config,
    prompt_template,
    prompt_hash: createHash("sha256").update(prompt_template).digest("hex").slice(0, 16),
    when,
    gate,
    weight: written.weight ?? 1,
    timeout_seconds: written.timeout_seconds,
    retry: written.retry,
    on_failure,
    on_interrupted: written.on_interrupted,
    verifier,
    grounding,
    checks,
    calibration: written.calibration,
    loop_until,
    reads_artifacts: outer.templates.artifactReads,
  };
}

async function readVerifier(
  { verifier, name, prompt_template, timeout_seconds }: WrittenStep,
  place: Place,
  context: PartContext,
): Promise<Verifier | undefined> {
  if (!verifier) return undefined;
  const use = { ...verifier, timeout_seconds: verifier.timeout_seconds ?? timeout_seconds };
  return {
    ...use,
    executor_config: await checkExecutorUse(use, name, prompt_template, place, withReviewPrompt(context)),
  };
}

async function readGrounding(
  { grounding, name, executor: own }: WrittenStep,
  place: Place,
  context: PartContext,
): Promise<Grounding | undefined> {
  if (!grounding) return undefined;
  const { agent, executor = own, executor_config, ...rest } = grounding;
  // The default agent is only for an executor that has agents.
  const schema = await context.registry.get(executor).then(
    ({ configSchema, configJsonSchema }) => configJsonSchema ?? jsonSchemaOf(configSchema),
    () => ({}),
  );
  const takesAgent = !("properties" in schema) || "agent" in Object(schema.properties);
  const named = agent ?? (takesAgent ? DEFAULT_JUDGE : undefined);
  const use = {
    ...rest,
    executor,
    executor_config: { ...(named === undefined ? undefined : { agent: named }), ...executor_config },
  };
  return {
    ...use,
    executor_config: await checkExecutorUse(use, name, "{{ review_prompt }}", place, withReviewPrompt(context)),
  };
}

function withReviewPrompt(context: PartContext): PartContext {
  return { ...context, templates: context.templates.with(["review_prompt"]) };
}

async function readOnFailure(
  { on_failure: { policy, webhook }, name }: WrittenStep,
  place: Place,
  context: PartContext,
): Promise<StepDefinition["on_failure"]> {
  if (!webhook) return { policy };
  const templates = context.templates.with(["step_failure"], [name]);
  const { config } = await checkNotification(
    { channel: FAILURE_CHANNEL, template: "", config: webhook },
    place,
    place,
    { ...context, templates },
  );
  return { policy, webhook: config };
}
