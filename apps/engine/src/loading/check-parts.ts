import { isStepgateError, type StepDescription } from "@stepgate/core";
import { toStepgateError } from "@stepgate/core/host";
import type { z } from "zod";
import type { CheckDefinition, ExecutorUse, NotificationDefinition } from "../definition/definition.js";
import type { Registry } from "../executors/registry.js";
import type { Place } from "./place.js";
import type { checkSchema } from "./step-schema.js";
import type { TemplateChecker } from "./template-checker.js";

// Asks the executor, check type or channel behind a piece of a pipeline whether that piece is sound.

type Config = Readonly<Record<string, unknown>>;

export interface ChildCall {
  readonly name: string;
  readonly place: Place;
}

export interface PartContext {
  readonly registry: Registry;
  readonly templates: TemplateChecker;
  readonly children: ChildCall[];
  readonly executors: Set<string>;
}

/** Gives the config as it is stored: read leniently, and not yet transformed by the executor's schema. */
export async function checkExecutorUse(
  use: ExecutorUse,
  name: string,
  prompt: string,
  place: Place,
  context: PartContext,
): Promise<Config> {
  context.executors.add(use.executor);
  const executor = await find(context.registry.get(use.executor), place.at("executor"));
  const configPlace = place.at("executor_config");
  const checked =
    executor && (await configPlace.check(executor.configSchema, use.executor_config, executor.configJsonSchema));
  if (!executor || !checked?.valid) return use.executor_config;
  const step = { name, executor_config: checked.value, prompt_template: prompt, timeout_seconds: use.timeout_seconds };
  const description = report(() => executor.describe?.(step), checked.input, configPlace, context);
  context.templates.encoding(prompt, description?.promptEscape, place.at("prompt_template"));
  return checked.input as Config;
}

export async function checkCheck(
  written: z.output<typeof checkSchema>,
  index: number,
  place: Place,
  context: PartContext,
): Promise<CheckDefinition> {
  const {
    type: writtenType,
    name = `${writtenType}-${index + 1}`,
    expect,
    timeout_seconds: seconds,
    ...config
  } = written;
  const type = writtenType.toLowerCase();
  const found = await find(context.registry.check(type), place.at("type"));
  const timeout_seconds = seconds ?? found?.part.defaultTimeoutSeconds ?? 30;
  if (!found) return { type, name, expect, timeout_seconds, config };
  const { part, executor } = found;
  if (executor) context.executors.add(executor.name);
  context.templates.with(part.observes ?? []).condition(expect, place.at("expect"));
  const checked = await place.check(part.configSchema, config, undefined, [
    "type",
    "name",
    "expect",
    "timeout_seconds",
  ]);
  if (checked.valid)
    report(() => part.describe?.({ name, config: checked.value, timeout_seconds }), checked.input, place, context);
  return { type, name, expect, timeout_seconds, config: checked.input as Config };
}

export async function checkNotification(
  written: NotificationDefinition,
  place: Place,
  configPlace: Place,
  context: PartContext,
): Promise<NotificationDefinition> {
  const { template } = written;
  const channel = written.channel.toLowerCase();
  context.templates.templates(template, place.at("template"));
  const found = await find(context.registry.channel(channel), place.at("channel"));
  const checked = found && (await configPlace.check(found.part.configSchema, written.config));
  if (!found || !checked?.valid) return written;
  const description = report(
    () => found.part.describe?.({ template, config: checked.value }),
    checked.input,
    configPlace,
    context,
  );
  context.templates.encoding(template, description?.promptEscape, place.at("template"));
  return { channel, template, config: checked.input as Config };
}

async function find<Part>(finding: Promise<Part>, place: Place): Promise<Part | undefined> {
  try {
    return await finding;
  } catch (thrown) {
    reportThrown(thrown, place);
    return undefined;
  }
}

function report(
  describe: () => StepDescription | undefined,
  config: unknown,
  place: Place,
  context: PartContext,
): StepDescription | undefined {
  try {
    const description = describe() ?? {};
    context.templates.described(description, config, place);
    for (const { name, path } of description.pipelines ?? []) context.children.push({ name, place: place.at(...path) });
    return description;
  } catch (thrown) {
    reportThrown(thrown, place);
    return undefined;
  }
}

/** An unset variable is no fault of the pipeline, which may be checked where the secrets are not. */
function reportThrown(thrown: unknown, place: Place): void {
  const { message } = toStepgateError(thrown);
  if (isStepgateError(thrown) && thrown.code === "env_unset") place.warn(message);
  else place.error(message);
}
