import type { StandardSchemaV1 } from "@standard-schema/spec";
import type { StepProblem } from "../contract/description.js";
import type { Path } from "../contract/json.js";
import { explainIssue } from "./explain-issue.js";
import { type JsonSchema, jsonSchemaOf } from "./json-schema.js";
import { LenientReader } from "./lenient-reader.js";

export interface CheckConfigOptions {
  /** For a schema that cannot give its own. */
  readonly jsonSchema?: Readonly<Record<string, unknown>>;
  /** A scalar as it was typed, so that `007` can stay `007` where text is expected. */
  readonly sourceText?: (path: Path) => string | undefined;
  /** Hears of each value of which the schema allows any kind, and which is therefore taken as it is. */
  readonly onFreeForm?: (value: unknown, path: Path) => void;
}

export type ConfigCheck<Value> = {
  readonly problems: readonly StepProblem[];
  /** The input after the lenient reading, before the schema's defaults and transforms. */
  readonly input: unknown;
} & ({ readonly valid: true; readonly value: Value } | { readonly valid: false });

/**
 * Checks something that a person wrote. `"0.8"`, `yes` and `ABORT` are read as the schema expects them. An unknown key
 * is an error if it is a near miss of a known one, and otherwise a warning.
 */
export async function checkConfig<Value>(
  schema: StandardSchemaV1<unknown, Value>,
  written: unknown,
  options: CheckConfigOptions = {},
): Promise<ConfigCheck<Value>> {
  const reader = new LenientReader((options.jsonSchema as JsonSchema) ?? jsonSchemaOf(schema), options);
  const input = reader.read(written);
  const result = await schema["~standard"].validate(input);
  const misspelt = new Set(reader.misspelt.map(formatPath));
  const issues = (result.issues ?? []).filter((issue, index, all) => !followsFrom(issue, all[index - 1]));
  const refusals = issues.flatMap((issue) => explainIssue(issue, input));
  const problems = [...reader.problems, ...refusals.filter(({ path }) => !misspelt.has(formatPath(path)))];
  if (result.issues || misspelt.size > 0) return { valid: false, problems, input };
  return { valid: true, value: result.value, problems, input };
}

/** zod goes on to measure a value whose type it has just refused. */
function followsFrom(issue: StandardSchemaV1.Issue, previous: StandardSchemaV1.Issue | undefined): boolean {
  if (!previous || Reflect.get(previous, "code") !== "invalid_type") return false;
  return String(issue.path) === String(previous.path);
}

/** `steps[0].retry.attempts` */
export function formatPath(path: Path): string {
  return path.map((key, index) => (typeof key === "number" ? `[${key}]` : index === 0 ? key : `.${key}`)).join("");
}

/** The errors among the problems, as one message, for where there is no file to point into. */
export function describeProblems(problems: readonly StepProblem[], base: Path = []): string {
  return problems
    .filter(({ severity }) => severity === "error")
    .map(({ path, message }) => `${formatPath([...base, ...path])}: ${message}`.replace(/^: /, ""))
    .join(" ");
}
