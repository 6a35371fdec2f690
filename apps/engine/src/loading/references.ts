import { compileCondition, isTemplateError } from "@stepgate/core/template";

/** The paths that a condition reads. One that does not parse reads none, and the scope reports it. */
export function conditionReads(condition: string | undefined): (readonly string[])[] {
  try {
    return condition === undefined ? [] : compileCondition(condition).references.map(({ path }) => path);
  } catch (error) {
    if (isTemplateError(error)) return [];
    throw error;
  }
}
