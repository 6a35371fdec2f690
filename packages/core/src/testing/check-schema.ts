import type { StandardSchemaV1 } from "@standard-schema/spec";
import { checkConfig, describeProblems } from "../config/check-config.js";
import { showValue } from "../running/plain-data.js";
import { BrokenRule, type Findings, messageOf } from "./findings.js";

const NONSENSE: readonly unknown[] = [42, "nonsense", ["nonsense"]];

/** Throws if the schema is of no use to the other checks. */
export async function checkSchema(
  schema: StandardSchemaV1 | undefined,
  what: string,
  findings: Findings,
): Promise<void> {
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

/** Reads a config of the author's as the engine would. */
export async function readSample(schema: StandardSchemaV1, written: unknown, what: string): Promise<unknown> {
  const checked = await checkConfig(schema, written ?? {});
  if (checked.valid) return checked.value;
  throw new BrokenRule("samples", `configSchema refuses ${what}: ${describeProblems(checked.problems)}`);
}
