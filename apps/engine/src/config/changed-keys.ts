import type { Path } from "@stepgate/core";
import { isRecord } from "@stepgate/core/host";
import type { YamlSource } from "@stepgate/yaml-file";

/** The keys whose written values differ. A list counts as one value, and a blank key as absent. */
export function changedKeys(before: YamlSource, after: YamlSource): Path[] {
  const [old, now] = [leavesOf(before), leavesOf(after)];
  return [...new Set([...now.keys(), ...old.keys()])]
    .filter((key) => old.get(key) !== now.get(key))
    .map((key) => JSON.parse(key));
}

/** Whether the path is at or below one of these dotted paths. */
export function isWithin(path: Path, sections: readonly string[]): boolean {
  return sections.some((section) => section.split(".").every((key, index) => key === path[index]));
}

function leavesOf(source: YamlSource): Map<string, string> {
  const leaves = new Map<string, string>();
  const show = (value: unknown, path: Path): unknown => {
    if (Array.isArray(value)) return value.map((item, index) => show(item, [...path, index]));
    if (isRecord(value))
      return Object.keys(value)
        .sort()
        .map((key) => [key, show(value[key], [...path, key])]);
    // A key that takes text reads a number as it was typed, so 007 is not 7.
    return String((typeof value === "number" && source.sourceText(path)) || value);
  };
  const visit = (value: unknown, path: Path): void => {
    if (isRecord(value)) for (const [key, item] of Object.entries(value)) visit(item, [...path, key]);
    else if (value != null) leaves.set(JSON.stringify(path), JSON.stringify(show(value, path)));
  };
  visit(source.value, []);
  return leaves;
}
