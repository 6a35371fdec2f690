import { dirname, resolve } from "node:path";
import { StepgateError } from "@stepgate/core";
import { DEFAULT_YAML_LIMITS, formatProblem, readYamlFile } from "@stepgate/yaml-file";
import type { TestCase } from "./test-schema.js";

/** A payload is given in place, or as a path from the test file. */
export async function readEvent(event: TestCase["event"], testFile: string): Promise<object> {
  if (typeof event !== "string") return event;
  const source = await readYamlFile(resolve(dirname(testFile), event), DEFAULT_YAML_LIMITS, { likeJson: true });
  if (source.hasErrors) throw new StepgateError(source.problems.map(formatProblem).join(" "), { code: "bad_event" });
  return source.value as object;
}
