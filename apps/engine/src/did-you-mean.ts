import { closestName } from "@stepgate/core/template";

/** A sentence that suggests the known name that is nearest, if one is near. */
export function didYouMean(name: string, known: Iterable<string>): string | undefined {
  const meant = closestName(name, [...known]);
  return meant && `Did you mean "${meant}"?`;
}
