import type { Path } from "@stepgate/core";
import { toStepgateError } from "@stepgate/core/host";
import { compile, isTemplateError } from "@stepgate/core/template";
import type { YamlSource } from "@stepgate/yaml-file";
import { findCronProblem } from "./cron-problem.js";
import { GUARD_KEYS } from "./guard-schema.js";
import type { Settings } from "./schema.js";

/** Reports what a schema cannot see. All are errors, because a guard that does not work must not look as if it did. */
export async function checkGuards(guards: Settings["guards"], source: YamlSource): Promise<void> {
  // So far only warnings: a guard's key outside one, and a repeated key, which has no path and may have replaced a guard.
  const hasGuards = Object.keys(guards).length > 0;
  for (const [index, problem] of source.problems.entries()) {
    const isStray = GUARD_KEYS.includes(String(problem.path.at(-1))) && problem.path[0] !== "guards";
    const message = isStray ? `${problem.message} It belongs in a guard, under "guards".` : problem.message;
    if (isStray || (hasGuards && problem.path.length === 0))
      source.problems[index] = { ...problem, severity: "error", message };
  }
  for (const [name, guard] of Object.entries(guards)) {
    const refuse = (message: string, ...path: Path): void =>
      source.report({ severity: "error", path: ["guards", name, ...path], message });
    try {
      // A value whose variable is unset throws when it is read.
      JSON.stringify(guard);
    } catch (error) {
      refuse(toStepgateError(error).message);
      continue;
    }
    if (Object.values(guard).every((value) => value === undefined))
      refuse('This guard sets nothing. Give it "rate_limit", "freezes" or "requires_approval".');
    for (const [index, { cron, timezone = "UTC", from, to }] of (guard.freezes ?? []).entries()) {
      const problem = cron === undefined ? undefined : await findCronProblem(cron, timezone);
      if (problem) refuse(problem.message, "freezes", index, problem.key);
      if (from && to && Date.parse(to) <= Date.parse(from))
        refuse('"to" must be later than "from".', "freezes", index, "to");
    }
    const problem = findKeyProblem(guard.rate_limit?.key ?? "");
    if (problem) refuse(problem, "rate_limit", "key");
  }
}

function findKeyProblem(key: string): string | undefined {
  if (/^(call|inputs|labels|metadata|steps)[.[]/.test(key)) return `A key is a template. Write it as "{{ ${key} }}".`;
  try {
    const readsArtifacts = compile(key).references.some(({ path }) => path[0] === "artifacts");
    return readsArtifacts ? "A key cannot read artifacts. Use a field of the step, or an input." : undefined;
  } catch (error) {
    if (!isTemplateError(error)) throw error;
    return `Template error: ${error.message}`;
  }
}
