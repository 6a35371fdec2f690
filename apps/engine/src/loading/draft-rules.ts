import { isRecord } from "@stepgate/core/host";
import { findEnvNames, type Variables } from "../config/variables.js";
import type { Registry } from "../executors/registry.js";
import type { Place } from "./place.js";

// What someone who is not an operator may not write. These rules read the text as written, so that they hold whatever
// an executor's `describe` leaves out.

/** Never expanded. */
const INERT_KEYS = ["prompt_template", "description"];

export function refuseUnlistedVariables(value: unknown, place: Place, variables: Variables): void {
  if (Array.isArray(value))
    for (const [index, item] of value.entries()) refuseUnlistedVariables(item, place.at(index), variables);
  else if (isRecord(value))
    for (const [key, item] of Object.entries(value)) refuseUnlistedVariables(item, place.at(key), variables);
  else {
    for (const name of findEnvNames(value)) {
      const refusal = variables.refusal(name, true);
      if (refusal) place.error(refusal);
    }
  }
}

export async function applyDraftRules(
  step: unknown,
  place: Place,
  registry: Registry,
  variables: Variables,
): Promise<void> {
  if (!isRecord(step)) return;
  for (const [key, value] of Object.entries(step))
    if (!INERT_KEYS.includes(key)) refuseUnlistedVariables(value, place.at(key), variables);
  const checks: unknown[] = Array.isArray(step.deterministic_checks) ? step.deterministic_checks : [];
  for (const [index, check] of checks.entries()) {
    const type = isRecord(check) ? String(check.type).toLowerCase() : "";
    const operatorOnly = await registry.check(type).then(
      ({ part }) => part.operatorOnly,
      () => true,
    );
    if (operatorOnly)
      place
        .at("deterministic_checks", index, "type")
        .error(`A "${type}" check cannot be written this way. An operator has to add it to the file.`);
  }
}
