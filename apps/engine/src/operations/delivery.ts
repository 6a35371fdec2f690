import { type Logger, type LogLevel, type PipelineEvent, StepgateError } from "@stepgate/core";
import { isRecord } from "@stepgate/core/host";
import type { StartOptions, SubmitOptions } from "../api/options.js";
import type { PipelineDefinition } from "../definition/definition.js";
import { badEvent, type Incoming } from "../intake/incoming.js";
import type { Intake, Reading } from "../intake/read-events.js";
import type { Source } from "../intake/sources.js";
import type { UncheckedEvent } from "../interpreter/run/inputs.js";
import { authorOf } from "../interpreter/session/author.js";
import { isoTime } from "../journal/clock.js";
import type { Author } from "../journal/rows.js";
import { merge } from "../merge.js";
import type { Runtime } from "../worker/runtime.js";

/** A request or a payload, as its source has read it. */
export interface Delivery {
  readonly source: Source;
  readonly reading: Reading;
  readonly team: string | null;
  /** Whose token it came with. A source's own `team` does not say that. */
  readonly sender: Pick<SubmitOptions, "team" | "asAdmin">;
  readonly author: Author;
}

export async function openDelivery(
  { loaded }: Runtime,
  options: SubmitOptions,
  read: (intake: Intake) => Promise<Reading>,
  isFromOutside = false,
): Promise<Delivery> {
  const source = loaded.sources.get(options.source);
  const team = source.team ?? options.team;
  if (options.team !== undefined && options.team !== team) {
    const message = `The source "${source.name}" is not for the team "${options.team}". Use its own team's token.`;
    throw new StepgateError(message, { code: "forbidden" });
  }
  const reading = await read({
    source,
    options,
    limits: loaded.settings.limits,
    logger: withTeam(loaded.logger, team),
  });
  const { omitted = 0 } = reading;
  if (Number.isSafeInteger(omitted) && omitted > 0)
    loaded.emit(() => ({ type: "omitted", source: source.name, count: omitted }));
  const sender =
    options.team === undefined ? (isFromOutside ? `source:${source.name}` : undefined) : `team:${options.team}`;
  return { source, reading, team: team ?? null, sender: options, author: authorOf(loaded, options, sender) };
}

export function toEvent({ services }: Runtime, { event }: Incoming, team: string | null): PipelineEvent {
  return merge(event, { team, received_at: isoTime(services.clock.now()) });
}

/** A sender from before there were inputs may use the key for something else, so a pipeline with none ignores the event's. */
export function withInputs(
  { loaded }: Runtime,
  event: PipelineEvent,
  { name, inputs: declared }: PipelineDefinition,
  { inputs: sent }: Incoming,
  given?: StartOptions["inputs"],
): UncheckedEvent {
  if (sent != null && !declared)
    loaded.logger.warn(`The event's key "inputs" has no effect, because the pipeline "${name}" has no inputs.`);
  // A source that has no key for inputs may use those names for anything.
  const stray = declared && sent !== undefined && findStrayInput(event, declared);
  if (stray)
    throw badEvent(`The key "${stray}" would be ignored, and the defaults used. Give the values under "inputs".`);
  const own = (declared && sent) ?? undefined;
  if (own === undefined && given === undefined) return event;
  // What is not a mapping is kept as it is, to be refused.
  return { ...event, inputs: own === undefined || isRecord(own) ? { ...own, ...given } : own };
}

/** A key of the payload that was plainly meant as an input. The event's own fields can be what a default reads. */
function findStrayInput({ raw, metadata, ...event }: PipelineEvent, declared: object): string | undefined {
  const isUnread = (key: string): boolean => !(key in event) && !(key in metadata) && !["event", "data"].includes(key);
  return Object.keys(isRecord(raw) ? raw : {}).find(
    (key) => isUnread(key) && (key === "input" || Object.hasOwn(declared, key)),
  );
}

function withTeam(logger: Logger, team: string | undefined): Logger {
  if (team === undefined) return logger;
  const at =
    (level: LogLevel): Logger["info"] =>
    (message, fields) =>
      logger[level](message, { team, ...fields });
  return { debug: at("debug"), info: at("info"), warn: at("warn"), error: at("error") };
}
