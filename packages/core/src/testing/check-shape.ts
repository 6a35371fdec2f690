import type { StandardSchemaV1 } from "@standard-schema/spec";
import type { BaseExecutor } from "../contract/base-executor.js";
import { showValue } from "../running/plain-data.js";
import { BrokenRule, type Findings, messageOf } from "./findings.js";

const NONSENSE: readonly unknown[] = [42, "nonsense", ["nonsense"]];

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

async function checkSchema(schema: StandardSchemaV1 | undefined, what: string, findings: Findings): Promise<void> {
  const standard = schema?.["~standard"];
  if (standard?.version !== 1 || typeof standard.validate !== "function") {
    throw new BrokenRule("schema", `${what} is not a Standard Schema.`);
  }
  for (const value of NONSENSE) {
    try {
      const { issues } = await standard.validate(value);
      if (!issues?.length) return findings.add("schema", `${what} accepts ${showValue(value)} as a whole config.`);
    } catch (thrown) {
      return findings.add(
        "schema",
        `${what} throws on ${showValue(value)} instead of giving issues: ${messageOf(thrown)}`,
      );
    }
  }
}
