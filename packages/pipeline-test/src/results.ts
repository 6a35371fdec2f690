import type { BaseExecutor, Problem, SourceType } from "@stepgate/core";

export interface TestOptions {
  /** The config for every test file. Default: the `config.yaml` nearest above each, up to the working directory. */
  readonly config?: string;
  /** The executors that the pipelines use. Default: those that are installed, as for an engine. */
  readonly executors?: readonly BaseExecutor[];
  /** Executors besides the installed ones. */
  readonly extraExecutors?: readonly BaseExecutor[];
  /** Types of event source by name, besides the installed ones. */
  readonly sourceTypes?: Readonly<Record<string, SourceType>>;
  /** More projects whose dependencies are searched for executors. */
  readonly packageDirectories?: readonly string[];
}

export interface FileResult {
  readonly file: string;
  /** Errors in the test file or its pipeline. If there are any, no case has run. */
  readonly problems: readonly Problem[];
  readonly cases: readonly CaseResult[];
}

export interface CaseResult {
  readonly name: string;
  /** Empty if it passed. */
  readonly failures: readonly Failure[];
  /** How the run ended, and why. */
  readonly ending: string;
}

export interface Failure extends Problem {
  /** Lines that start with `-` for what was expected, `+` for what happened, or a space for both. */
  readonly difference: readonly string[];
}
