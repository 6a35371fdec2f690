import { isRecord } from "@stepgate/core/host";
import { compile, compileCondition, isTemplateError, type Reference, type Variables } from "@stepgate/core/template";
import type { Scope } from "../../interpreter/session/scope.js";
import { leavesOf } from "../../loading/leaves.js";
import { Withheld } from "../../masking/withheld.js";
import type { Place } from "./target.js";

// A template prints nothing for a value that is not there, so a sample is searched for such gaps before it runs.

export interface Context {
  readonly scope: Scope;
  readonly variables: Variables;
  /** Whether today's pipeline declares inputs. If not, `inputs` is the event's data. */
  readonly hasInputs: boolean;
}

/** Every text of a config counts as a template, since only its executor knows which are. That errs towards refusing. */
export function readsOf({ step, group }: Place, conditions: readonly string[] = []): Reference[] {
  const configs = [step, step.verifier, step.grounding].map((use) => use?.executor_config);
  const parse = (
    read: (source: string) => { readonly references: readonly Reference[] },
    text: unknown,
  ): Reference[] => {
    try {
      return typeof text === "string" ? [...read(text).references] : [];
    } catch (error) {
      if (isTemplateError(error)) return [];
      throw error;
    }
  };
  return [
    ...leavesOf([step.prompt_template, configs]).flatMap(([text]) => parse(compile, text)),
    ...[step.when, group?.when, ...conditions].flatMap((text) => parse(compileCondition, text)),
  ];
}

/** Why the step cannot have what it reads, if it cannot. A gap that the old step had too is part of the sample. */
export function findMissingRead(
  now: readonly Reference[],
  then: readonly Reference[],
  context: Context,
): string | undefined {
  const old = new Set(then.map(({ path }) => JSON.stringify(path)));
  for (const read of now) {
    const { value, depth } = follow(context.variables, read.path);
    const isWhole = depth === read.path.length || !isRecord(value) || value instanceof Withheld;
    const withheld = isWhole && findWithheld(value);
    if (withheld) return `The step reads ${read.path.join(".")}. ${withheld}`;
    const lack = isWhole || old.has(JSON.stringify(read.path)) ? undefined : describeLack(read, depth, context);
    if (lack) return `The step reads ${read.path.join(".")}, and ${lack}.`;
  }
  return undefined;
}

/** `depth` is the place in the path of the first key that is missing. What the event lacks, a new run would lack too. */
function describeLack({ path, guarded }: Reference, depth: number, { scope, hasInputs }: Context): string | undefined {
  const [root, name = ""] = path[0] === "context" && path[1] === "inputs" ? path.slice(1) : path;
  if (root === "inputs") return hasInputs ? `that run has no input "${name}"` : undefined;
  if (root !== "steps" && root !== "artifacts") return undefined;
  const [owner = ""] = name.split("/");
  const wasSkipped = scope.skipped.has(name) || scope.skipped.has(owner);
  // No guard makes up for a step that is new, since a run of today's file would have its result.
  if (!wasSkipped && !Object.hasOwn(scope.steps, name) && !Object.hasOwn(scope.steps, owner))
    return `that run has no step "${name}" before this one`;
  if (guarded || (root === "steps" && depth > 1 && path[depth] === "failed")) return undefined;
  if (wasSkipped) return `that run skipped "${name}"`;
  return `in that run "${name}" gave no ${root === "artifacts" ? "such artifact" : `"${path[depth]}"`}`;
}

/** As far as the path leads through mappings. */
function follow(variables: Variables, path: readonly string[]): { readonly value: unknown; readonly depth: number } {
  let value: unknown = variables;
  for (const [depth, key] of path.entries()) {
    if (typeof value !== "object" || value === null || !Object.hasOwn(value, key)) return { value, depth };
    value = (value as Variables)[key];
  }
  return { value, depth: path.length };
}

/** The reason that a value, or a part of it, cannot be put back. */
function findWithheld(value: unknown): string | undefined {
  if (value instanceof Withheld) return Withheld.reasonOf(value);
  if (typeof value !== "object" || value === null) return undefined;
  for (const item of Object.values(value)) {
    const reason = findWithheld(item);
    if (reason) return reason;
  }
  return undefined;
}
