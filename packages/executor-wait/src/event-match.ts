import type { EventMatcher, RunContext, StepProblem } from "@stepgate/core";
import { compileRegex } from "@stepgate/core/template";
import type { Match } from "./step-config.js";
import { bad, isTemplate, readNumber } from "./values.js";

const BOUNDS = ["gt", "gte", "lt", "lte"];

/** A value that comes from the run is what tells its event from another run's, so such keys go first. */
export function renderMatch(match: Match, context: RunContext): Record<string, EventMatcher> {
  const entries = Object.entries(match).sort(([, a], [, b]) => Number(isTemplate(b)) - Number(isTemplate(a)));
  return Object.fromEntries(entries.map(([key, matcher]) => [key, renderMatcher(key, matcher, context)]));
}

function renderMatcher(key: string, matcher: Match[string], context: RunContext): EventMatcher {
  const render = (template: string): string => {
    const value = context.render(template, { strict: true });
    if (value === "" && template !== "")
      throw bad(`The value for "${key}" in match is empty. Check the field that it reads.`);
    return value;
  };
  if (typeof matcher === "string") return render(matcher);
  const operators = Object.entries(matcher).map(([operator, value]) => {
    if (operator === "regex" || typeof value === "number" || value === undefined) return [operator, value];
    if (Array.isArray(value)) return [operator, value.map(render)];
    return [operator, BOUNDS.includes(operator) ? readNumber(operator, render(value)) : render(value)];
  });
  return Object.fromEntries(operators);
}

export function findMatchProblems(match: Match): StepProblem[] {
  return Object.entries(match).flatMap(([key, matcher]): StepProblem[] => {
    try {
      checkMatcher(key, matcher);
      return [];
    } catch (error) {
      return [{ severity: "error", path: ["event", "match", key], message: (error as Error).message }];
    }
  });
}

function checkMatcher(key: string, matcher: Match[string]): void {
  if (key === "resolved" && matcher !== "true" && matcher !== "false") throw bad('"resolved" must be true or false.');
  if (typeof matcher === "string") return;
  if (isTemplate(matcher.regex))
    throw bad('A regex cannot be a template, or data could change its meaning. Use "eq" or "in".');
  if (matcher.regex !== undefined) compileRegex(matcher.regex);
  for (const [operator, value] of Object.entries(matcher))
    if (BOUNDS.includes(operator) && typeof value === "string" && !isTemplate(value)) readNumber(operator, value);
}
