import type { SourceType } from "../../contract/source.js";

/** A type of source, and the samples that the kit tries it with. */
export interface SourceConformanceSubject {
  readonly type: SourceType;
  /** The entry's keys, as they are written in the config. Default: none. */
  readonly config?: unknown;
  /** A request with at least one event, signed as the sender signs it. */
  readonly request: {
    readonly body: string | Uint8Array;
    readonly headers?: Readonly<Record<string, string>>;
  };
  /** The same as `config`, but for its secrets. It must refuse the request. */
  readonly otherConfig?: unknown;
  /** Clear it if the sender only sends a token or a password, so that a changed body cannot be noticed. Default true. */
  readonly signsBody?: boolean;
  /** How long `verify` and `read` may each take. Default 10, as in the engine. */
  readonly patienceSeconds?: number;
}
