import { closestName } from "@stepgate/core/template";

/** Says that a name is not among the known ones, and what to write instead. */
export function noSuch(what: string, name: string, known: readonly string[], howToAdd: string): string {
  const meant = closestName(name, [...known]);
  const list = known.length > 0 ? ` The ${what}s are: ${known.join(", ")}.` : "";
  return `There is no ${what} "${name}".${list} ${meant ? `Did you mean "${meant}"?` : howToAdd}`;
}

export function messageOf(error: unknown): string {
  return String(Object(error).message ?? error);
}

/** Why a look-up throws, if it does. */
export function refusalOf(lookUp: () => unknown): string | undefined {
  try {
    lookUp();
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

export function cut(text: string, characters: number): string {
  return text.length > characters ? `${text.slice(0, characters).replace(/[\uD800-\uDBFF]$/, "")}… [cut]` : text;
}
