import { didYouMean } from "../did-you-mean.js";
import type { ReadPipeline } from "./read-pipeline.js";
import type { SetEntry } from "./read-set.js";

/** Checks each call of a child pipeline against the pipelines that are in force. */
export function checkCalls(entries: readonly SetEntry[]): void {
  const inForce = new Map(
    entries.flatMap((entry) => (entry.inForce?.name === undefined ? [] : [[entry.inForce.name, entry.inForce]])),
  );
  for (const { read } of entries) {
    for (const { name, place } of read.children) {
      const child = inForce.get(name);
      const cycle = read.name === undefined ? undefined : findPath(name, read.name, inForce, new Set());
      if (cycle)
        place.error(
          `Pipelines call each other in a circle: ${[read.name, ...cycle].join(" -> ")}. Take out one of the calls.`,
        );
      else if (!child)
        place.warn(
          `The pipeline "${name}" is not loaded, and this step fails unless it is by then. ${hintFor(name, entries)}`,
        );
      else if (read.pipeline?.definition.stage === "production" && child.pipeline?.definition.stage === "testing") {
        place.warn(
          `The pipeline "${name}" is in testing, so it sends no notifications. Set "stage: production" in it.`,
        );
      }
    }
  }
}

function hintFor(name: string, entries: readonly SetEntry[]): string {
  const names = entries.flatMap(({ read }) => read.name ?? []);
  if (names.includes(name)) return "Mend the errors in its file.";
  return didYouMean(name, names) ?? "Add it to pipeline_config_dir.";
}

function findPath(
  from: string,
  to: string,
  pipelines: ReadonlyMap<string, ReadPipeline>,
  seen: Set<string>,
): string[] | undefined {
  if (from === to) return [to];
  if (seen.has(from)) return undefined;
  seen.add(from);
  for (const { name } of pipelines.get(from)?.children ?? []) {
    const rest = findPath(name, to, pipelines, seen);
    if (rest) return [from, ...rest];
  }
  return undefined;
}
