import { isRecord, type JsonSchema, jsonSchemaOf } from "@stepgate/core/host";
import type { Registry } from "../executors/registry.js";
import type { Resolved } from "./read-step.js";

/**
 * Reports the executor's own keys that stand beside `executor_config`, and gives the step without them. A warning would
 * not do: without its `approvers` a step asks anyone, and without its `method` it posts.
 */
export async function refuseMisplacedKeys(step: Resolved, stepKeys: object, registry: Registry): Promise<Resolved> {
  const { value, place } = step;
  if (!isRecord(value) || typeof value.executor !== "string") return step;
  const unknown = Object.keys(value).filter((key) => !Object.hasOwn(stepKeys, key));
  if (unknown.length === 0) return step;
  // An executor that cannot be had is reported where the step is read.
  const executor = await registry.get(value.executor).catch(() => undefined);
  if (!executor) return step;
  const { properties = {} } = (executor.configJsonSchema as JsonSchema) ?? jsonSchemaOf(executor.configSchema);
  const misplaced = unknown.filter((key) => Object.hasOwn(properties, key) && properties[key]?.not === undefined);
  for (const key of misplaced)
    place.at(key).error(`"${key}" is a key of the ${value.executor} executor. Move it under executor_config.`);
  return { place, value: Object.fromEntries(Object.entries(value).filter(([key]) => !misplaced.includes(key))) };
}
