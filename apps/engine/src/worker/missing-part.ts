import type { PipelineDefinition } from "../definition/definition.js";
import type { Registry } from "../executors/registry.js";
import { channelsOf, isMuted, owedBy } from "../interpreter/notifications/queue.js";
import { hasEnded, type NotificationRow, type RunRow } from "../journal/rows.js";

/** Says what the run still needs that this process lacks, if there is anything. */
export function describeMissingPart(
  registry: Registry,
  run: RunRow,
  definition: PipelineDefinition,
  notifications: readonly NotificationRow[],
): string | undefined {
  const ended = hasEnded(run.status);
  const executor = ended ? undefined : definition.executors.find((name) => !registry.has(name));
  const channels = ended ? owedBy(run, notifications).map(({ channel }) => channel) : channelsOf(definition);
  const channel = channels.find((name) => !isMuted(run, name) && !registry.channelNames.includes(name));
  if (executor === undefined && channel === undefined) return undefined;
  const part = executor === undefined ? `notification channel "${channel}"` : `executor "${executor}"`;
  return `Run ${run.id} needs the ${part}, which is not installed here.`;
}
