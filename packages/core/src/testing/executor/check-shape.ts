import type { BaseExecutor } from "../../contract/base-executor.js";
import { showValue } from "../../running/plain-data.js";
import { checkSchema } from "../check-schema.js";
import type { Findings } from "../findings.js";

/** The checks that need no step. Throws if the schema is of no use to the others. */
export async function checkShape(executor: BaseExecutor, findings: Findings): Promise<void> {
  const { name, configSchema, channels = {} } = executor;
  if (typeof name !== "string" || !/^[a-z][\w.-]*$/i.test(name))
    findings.add("name", `The name is ${showValue(name)}.`);
  await checkSchema(configSchema, "configSchema", findings);
  for (const [key, channel] of Object.entries(channels)) {
    await findings.under("schema", () => checkSchema(channel.configSchema, `channels.${key}.configSchema`, findings));
  }
}
