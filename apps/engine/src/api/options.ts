import type { BaseExecutor, FieldValue, JsonObject, Logger, SourceType } from "@stepgate/core";
import type { Actor } from "./audit.js";
import type { Tracer } from "./tracer.js";

export interface EngineOptions {
  /** The path of a config file, or its contents as an object. Default: no config. */
  readonly config?: string | Readonly<Record<string, unknown>>;
  /** The executors to use. Giving them turns off the search among installed packages. */
  readonly executors?: readonly BaseExecutor[];
  /** Executors besides the installed ones. One that has an installed one's name replaces it. */
  readonly extraExecutors?: readonly BaseExecutor[];
  /** Types of event source by name, besides the installed ones. */
  readonly sourceTypes?: Readonly<Record<string, SourceType>>;
  /** Pipelines as YAML texts or objects, besides those in `pipeline_config_dir`. They win over a file of the same name. */
  readonly pipelines?: readonly (string | Readonly<Record<string, unknown>>)[];
  /** More pipeline files, which win likewise. A child pipeline that nothing else defines is looked for beside them. */
  readonly pipelineFiles?: readonly string[];
  /** More projects whose dependencies are searched for executors, after the one that holds the config. */
  readonly packageDirectories?: readonly string[];
  /**
   * `all`, the default, also takes up the runs that other processes left in the database. `own` advances only what this
   * engine starts or resumes, and opens the database on first use.
   */
  readonly runs?: "all" | "own";
  /** Default: no output. */
  readonly logger?: Logger;
  /** Where `${NAME}` is looked up. Default `process.env`. */
  readonly env?: Readonly<Record<string, string | undefined>>;
  readonly tracer?: Tracer;
}

/** A pipeline as YAML would give it. `Outputs` is known to the compiler only. */
export type TypedPipeline<Outputs = unknown> = { readonly name: string; readonly "~outputs"?: Outputs };

/** An event in the generic shape. */
export interface GenericEvent {
  readonly pipeline?: string;
  /** Becomes the label `event`. */
  readonly event?: string;
  readonly source?: string;
  readonly summary?: string;
  readonly severity?: string;
  readonly labels?: Readonly<Record<string, string | number | boolean>>;
  /** A second event with this key is a duplicate while the first one's run is unfinished or recent. */
  readonly idempotency_key?: string;
  /** Becomes `metadata`. */
  readonly data?: Readonly<Record<string, unknown>>;
  /** For a pipeline that declares `inputs`. Any other pipeline ignores them. */
  readonly inputs?: Readonly<Record<string, FieldValue>>;
}

export interface EventOptions extends Actor {
  /** The source that reads the payload: one of `listSources()`. Default: the first, which reads a `GenericEvent`. */
  readonly source?: string;
  /** The request's headers, for a source that reads them. */
  readonly headers?: RawRequest["headers"];
  /** Which of a group's alerts to run for. Default `most_severe`, of those that can start a run. */
  readonly strategy?: "most_severe" | "common_labels" | "each";
  /** Never taken from the payload. */
  readonly team?: string;
}

export interface StartOptions extends EventOptions {
  /** Starts the pipeline at most once for this key, however long ago that was: a schedule's slot, for one. */
  readonly onceKey?: string;
  /** They win over the event's own. A pipeline that does not declare one of them refuses to start. */
  readonly inputs?: Readonly<Record<string, FieldValue>>;
}

export interface SubmitOptions extends EventOptions {
  /** Lets the event start a pipeline that is in testing. */
  readonly allowTesting?: boolean;
  /** Lets the event name a pipeline whose `may_start` does not list its team. */
  readonly asAdmin?: boolean;
}

/** Its `data` may be of an interface type too. */
export type EventInput = GenericEvent | (Omit<GenericEvent, "data"> & { readonly data?: object });

export type Payload = EventInput | Readonly<JsonObject>;

/** An HTTP request's body, unparsed, and its headers. */
export interface RawRequest {
  readonly bytes: Uint8Array;
  readonly headers?: Readonly<Record<string, string | readonly string[] | undefined>>;
}

export interface ValidateOptions {
  /** Pipeline, library step or config files, and folders of them. Default: all that the config names. */
  readonly paths?: readonly string[];
  /**
   * Texts to check as if they stood at these paths; null stands for a deleted file. They are held to the rules for
   * authors who are not operators: no check that runs code, and only the variables in `security.allowed_env`.
   */
  readonly drafts?: Readonly<Record<string, string | null>>;
}
