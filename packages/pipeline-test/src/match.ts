import type { Path } from "@stepgate/core";
import { isRecord } from "@stepgate/core/host";
import { diffArrays } from "diff";

export interface Mismatch {
  readonly path: Path;
  readonly message: string;
  readonly difference: readonly string[];
}

const TEXT_RULES = { contains: true, not_contains: false } as const;
const LONGEST_DIFFERENCE = 60;

/** A mapping needs only the keys that are expected, a list needs every item, and text is compared without its outer spaces. */
export function match(expected: unknown, actual: unknown, path: Path): Mismatch[] {
  if (isTextRule(expected) && !(isRecord(actual) && Object.keys(expected).every((key) => key in actual)))
    return matchText(expected, actual, path);
  if (isRecord(expected) && isRecord(actual)) {
    const own = (key: string): unknown => (Object.hasOwn(actual, key) ? actual[key] : undefined);
    return Object.entries(expected).flatMap(([key, item]) => match(item, own(key), [...path, key]));
  }
  if (Array.isArray(expected) && Array.isArray(actual) && expected.length === actual.length)
    return expected.flatMap((item, index) => match(item, actual[index], [...path, index]));
  const isEqual =
    typeof expected === "string" && typeof actual === "string"
      ? expected.trim() === actual.trim()
      : expected === (actual ?? null);
  if (isEqual) return [];
  const asText = [expected, actual].every((value) => typeof value === "string");
  const asList = [expected, actual].every(Array.isArray);
  const lines = (value: unknown): string[] =>
    asText ? String(value).trim().split("\n") : asList ? (value as unknown[]).map(show) : [show(value)];
  return [{ path, message: "is not as expected.", difference: differenceOf(lines(expected), lines(actual)) }];
}

export function differenceOf(expected: string[], actual: string[]): string[] {
  const lines = diffArrays(expected, actual).flatMap(({ added, removed, value }) => {
    const isLong = !added && !removed && value.length > 7;
    const shown = isLong ? [...value.slice(0, 3), "…", ...value.slice(-3)] : value;
    return shown.map((line) => `${added ? "+" : removed ? "-" : " "} ${line}`);
  });
  const more = lines.length - LONGEST_DIFFERENCE;
  return more > 0 ? [...lines.slice(0, LONGEST_DIFFERENCE), `  … and ${more} more lines`] : lines;
}

function isTextRule(value: unknown): value is Record<keyof typeof TEXT_RULES, unknown> {
  const keys = isRecord(value) ? Object.keys(value) : [];
  return keys.length > 0 && keys.every((key) => Object.hasOwn(TEXT_RULES, key));
}

/** Text that is absent fails `not_contains` too, so that a wrong path cannot pass. */
function matchText(rule: Record<keyof typeof TEXT_RULES, unknown>, actual: unknown, path: Path): Mismatch[] {
  const text = typeof actual === "string" || actual == null ? actual : JSON.stringify(actual);
  const broken = Object.entries(rule).flatMap(([key, parts]) => {
    const wanted = TEXT_RULES[key as keyof typeof TEXT_RULES];
    const wrong = [parts].flat().filter((part) => text?.includes(String(part)) !== wanted);
    return wrong.map((part) => `${wanted ? "contain" : "not contain"} ${JSON.stringify(part)}`);
  });
  if (broken.length === 0) return [];
  const difference = differenceOf([], text == null ? [show(text)] : text.trim().split("\n"));
  return [{ path, message: `should ${broken.join(", and ")}.`, difference }];
}

function show(value: unknown): string {
  return value == null ? "(nothing)" : JSON.stringify(value);
}
