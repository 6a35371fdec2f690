/** What a step can learn of its run besides the outputs. */
export interface RunHistory {
  /** Why the tree of runs has had a "no" so far: a veto, a rejection, an approval that timed out, a failed check, a cancel, or an `incorrect` mark on this run. */
  readonly refusal: string | null;
  /** Whether this call does something over: in a rerun, in a later round or try, or below a step that does. */
  readonly isRepeat: boolean;
  /** A hash that is the same for a later event about the same incident. */
  readonly incident: string;
  /** A hash of this step's `prompt_template` and `when`, with the `vars` that they read. */
  readonly promptVersion: string;
  /** An earlier step or group of this run, by a name that templates know. Undefined unless it has completed. */
  getStep(name: string): Promise<EarlierStep | undefined>;
}

export interface EarlierStep {
  /** What its gate compared. */
  readonly trust: number;
  /** A hash of all that the pipeline says of its result and its trust, with the `vars` that it reads. */
  readonly version: string;
  /** The agents, models and child pipelines that gave or reviewed its result, each once and in a fixed order. */
  readonly producers: readonly {
    readonly name: string;
    /** Of an agent or a pipeline. */
    readonly version: string | null;
  }[];
}
