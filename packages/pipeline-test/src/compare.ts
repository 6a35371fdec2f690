import { formatPath } from "@stepgate/core/host";
import { differenceOf, type Mismatch, match } from "./match.js";
import type { Outcome } from "./outcome.js";
import type { TestCase } from "./test-schema.js";

type Expected = TestCase["expect"];

/** Paths start at the case. */
export function compare({ ran, steps = {}, notifications, ...ending }: Expected, outcome: Outcome): Mismatch[] {
  const mismatches = [
    ...match(ending, outcome, []),
    ...compareNames(ran, outcome.ran, "ran"),
    ...Object.entries(steps).flatMap(([name, expected]) => compareStep(name, expected, outcome)),
    ...compareNotifications(notifications, outcome),
  ];
  return mismatches.map(({ path, message, difference }) => ({
    path: ["expect", ...path],
    message: `${formatPath(path)} ${message}`,
    difference,
  }));
}

function compareNames(expected: readonly string[] | undefined, actual: readonly string[], key: string): Mismatch[] {
  if (!expected || JSON.stringify(expected) === JSON.stringify(actual)) return [];
  return [{ path: [key], message: "is not as expected.", difference: differenceOf([...expected], [...actual]) }];
}

function compareStep(name: string, expected: NonNullable<Expected["steps"]>[string], { steps }: Outcome): Mismatch[] {
  const exact = steps.findLast(({ names }) => names[0] === name);
  // A short name may stand for several, such as one step in each child of a fan-out.
  const found = exact ? [exact] : steps.filter(({ names }) => names.includes(name));
  const actual = found.length > 0 ? found : [{ status: "not_reached", calls: 0 }];
  return actual.map((step) => match(expected, step, ["steps", name])).find(({ length }) => length > 0) ?? [];
}

function compareNotifications(expected: Expected["notifications"], { notifications: actual }: Outcome): Mismatch[] {
  if (expected && expected.length !== actual.length) {
    const label = ({ key, channel }: { key?: string; channel?: string }): string =>
      `${key ?? "any"} to ${channel ?? "any"}`;
    const message = `should number ${expected.length}, but there ${actual.length === 1 ? "was" : "were"} ${actual.length}.`;
    return [{ path: ["notifications"], message, difference: differenceOf(expected.map(label), actual.map(label)) }];
  }
  // A real run only records a notification that cannot be rendered, and then nobody hears of the run.
  const broken = actual.flatMap(({ key, channel, error }, index): Mismatch[] =>
    error === null || expected?.[index]?.error !== undefined
      ? []
      : [{ path: ["notifications", index], message: `(${key} to ${channel}) failed: ${error}`, difference: [] }],
  );
  return broken.length > 0 || !expected ? broken : match(expected, actual, ["notifications"]);
}
