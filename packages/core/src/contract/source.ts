import type { StandardSchemaV1 } from "@standard-schema/spec";
import type { Logger } from "./logger.js";

/** By name, in lower case. */
export type SourceHeaders = Readonly<Record<string, string | undefined>>;

export interface SourceRequest {
  /** The body as it was sent. */
  readonly bytes: Uint8Array;
  readonly headers: SourceHeaders;
  /** The body as JSON, or a form's fields. It is parsed when first read, and throws if it is neither. */
  readonly body: unknown;
  /** Which of a group's alerts the caller asked to run for, if it did. */
  readonly strategy?: "most_severe" | "common_labels" | "each";
  readonly logger: Logger;
}

/** One event in a request. */
export interface SourceEvent {
  readonly summary?: string | null;
  readonly severity?: string | null;
  readonly labels?: Readonly<Record<string, string>>;
  /** Default: the body, if that is a mapping. */
  readonly metadata?: object;
  /** A mapping of values for the pipeline's `inputs`. The engine checks them, and ignores them if it declares none. */
  readonly inputs?: unknown;
  /** Names the incident. Its repeats are duplicates while its run is unfinished or recent, and its resolution has it too. */
  readonly fingerprint?: string | null;
  /** Takes the place of `fingerprint` in finding repeats and resolutions, where the fingerprint is only for show. */
  readonly dedupKey?: string;
  /** Names this one event. Another with the same key is a duplicate while this one's run is unfinished or recent. */
  readonly idempotencyKey?: string | null;
  readonly resolved?: boolean;
  /**
   * When the incident began, in ISO 8601. It becomes `metadata.starts_at`. One beginning starts one run, and its resolution
   * cancels no later run.
   */
  readonly startsAt?: string | null;
  /** Set it if the event is to start a run only when none before it in the request did. */
  readonly fallback?: boolean;
  /** The pipeline to start, whatever its trigger. Ignored if the source has `verify`. */
  readonly pipeline?: string | null;
  /** What to call the source. Ignored for an entry of `sources`, whose events have the entry's name. */
  readonly source?: string | null;
}

export interface SourceReading {
  /** None for a ping. */
  readonly events: readonly SourceEvent[];
  /**
   * What tells this request from a replay of it. It must be covered by the signature. A source with `verify` acts on each
   * id once. Default: a hash of the body. Give false if the check is only a password, which covers no part of a request.
   */
  readonly deliveryId?: string | false;
  /** A sentence that is added to the reason when there is no event, or when no pipeline takes one. */
  readonly note?: string;
  /** How many events the sender says that it left out. */
  readonly omitted?: number;
}

/** One entry of `sources` in the config. */
export interface EventSource {
  /**
   * Whether the request is the sender's. Anything but `true` refuses it, and a `StepgateError` says why. A source without
   * this method needs a bearer token.
   */
  verify?(bytes: Uint8Array, headers: SourceHeaders): boolean | Promise<boolean>;
  /** Whatever it throws refuses the request as malformed. */
  read(request: SourceRequest): SourceReading | Promise<SourceReading>;
}

/** A `type` of source. A package exports these by name as `sources`, and lists the names as `stepgate.sources`. */
export interface SourceType<Config = unknown> {
  /** Checks the entry's keys, other than `type`, `team` and `allow_testing`. */
  readonly configSchema: StandardSchemaV1<unknown, Config>;
  /** Reading a value whose `${NAME}` is unset throws. Read secrets in `verify`, so that `stepgate test` needs none. */
  create(config: Config): EventSource;
}
