import { isRecord } from "@stepgate/core/host";
import type { SourceInfo } from "../api/engine.js";
import { findCronProblem } from "../config/cron-problem.js";
import {
  type Matcher,
  type PipelineDefinition,
  type Schedule,
  type Trigger,
  variableName,
} from "../definition/definition.js";
import { didYouMean } from "../did-you-mean.js";
import { compileSearch } from "../intake/match.js";
import type { Place } from "./place.js";
import type { Reading } from "./reading.js";

/** How people begin a path into the event, and how a trigger does. */
const MISTAKEN_ROOTS: ReadonlyMap<string, string> = new Map([
  ["label.", "labels."],
  ["annotations.", "metadata.annotations."],
  ["data.", "metadata."],
  ["context.", ""],
]);

export async function checkTrigger(trigger: Trigger | undefined, place: Place): Promise<void> {
  for (const [key, matcher] of Object.entries(trigger?.match ?? {})) {
    for (const [written, meant] of MISTAKEN_ROOTS) {
      if (!key.startsWith(written)) continue;
      place
        .at("match", key)
        .warn(
          `This matches only a label called "${key}". Did you mean "${meant}${key.slice(written.length)}"? If it is a label, write "labels.${key}".`,
        );
    }
    if (typeof matcher === "string") continue;
    // With its only operator dropped as unknown, it would match every value.
    if (Object.keys(matcher).length === 0) {
      const fix =
        key === "labels" || key === "metadata"
          ? `Write the path as one key, such as "${key}.service".`
          : "Use eq, ne, in, not_in, regex, gt, gte, lt or lte.";
      place.at("match", key).error(`This matcher has no operator. ${fix}`);
    }
    try {
      if (matcher.regex !== undefined) await compileSearch(matcher.regex);
    } catch (error) {
      place
        .at("match", key, "regex")
        .error(`${(error as Error).message}. Use RE2 syntax, which has no look-around and no back-references.`);
    }
  }
}

/** Only a warning, since an event in the generic shape may call its source anything. */
export function checkSourceName(wanted: Matcher | undefined, place: Place, sources: readonly SourceInfo[]): void {
  if (typeof wanted !== "string" || sources.some(({ name }) => name === wanted)) return;
  const entries = sources.filter(({ name, type, verifies }) => verifies || name !== type);
  const ofType = entries.find(({ type }) => type === wanted);
  const fix = ofType
    ? `It is the type of "${ofType.name}", whose events have that name.`
    : didYouMean(
        wanted,
        entries.map(({ name }) => name),
      );
  if (fix) place.warn(`No entry of sources is called "${wanted}". ${fix}`);
}

/** Matchers that have slipped out of `match` leave it empty. */
export function refuseStrayMatchers(written: unknown, trigger: Trigger | undefined, place: Place): void {
  if (!isRecord(written) || !trigger || Object.keys(trigger.match).length > 0) return;
  for (const key of Object.keys(written).filter((key) => !/^(match|dedup|on_resolved|cancel_before)$|^x-/.test(key)))
    place
      .at(key)
      .error(`"${key}" would have no effect here, and the trigger would match every event. Put it under "match".`);
}

export async function checkSchedule(schedule: Schedule | undefined, place: Place): Promise<void> {
  if (!schedule) return;
  const problem = await findCronProblem(schedule.cron, schedule.timezone);
  if (problem?.neverFires) place.at(problem.key).warn(problem.message);
  else if (problem) place.at(problem.key).error(problem.message);
}

export function checkCancelBefore({ trigger, steps }: PipelineDefinition, place: Place, { allSteps }: Reading): void {
  const name = trigger?.cancel_before;
  if (name === undefined) return;
  if (trigger?.on_resolved !== "cancel")
    place.error(
      '"cancel_before" has no effect unless "on_resolved" is cancel. Add "on_resolved: cancel", or remove it.',
    );
  const names = steps.map((step) => step.name);
  if (names.includes(name)) return;
  const fix = didYouMean(name, names) ?? `Name one of: ${names.join(", ")}.`;
  const cause = allSteps.has(variableName(name))
    ? `"${name}" is not a top-level item of "steps".`
    : `There is no step "${name}".`;
  place.error(`${cause} ${fix}`);
}
