import type { Logger } from "@stepgate/core";
import type { Journal } from "../journal/journal.js";

export interface Delivery {
  readonly runId: string;
  /** The deadline that it was set for. It counts as reached, whatever the wall clock says. */
  readonly dueAt?: number;
  /** A job owns the run that it delivers, so it is held until the run has left memory. It can give up its slot sooner. */
  readonly job?: { readonly owner: string; readonly lock?: string; readonly lastAlive?: number; freeSlot(): void };
}

/** Delivers "advance this run". It may lose or repeat a delivery: the journal decides who owns a run and what is due. */
export interface Dispatcher {
  /** A reminder comes from a sweep, and is repeated at every sweep until the run is claimed. */
  wake(runId: string, urgent: boolean, isReminder?: boolean): void;
  wakeLater(runId: string, dueAt: number, delayMs: number): void;
  /** Starts delivering to this process, at most `concurrency` runs at once. `advance` never rejects. */
  work(advance: (delivery: Delivery) => Promise<void>, concurrency: number): void;
  /** A slot for a run that starts here and now, with no delivery. Gives the way to free it, or undefined if there is none. */
  reserve(): (() => void) | undefined;
  /** How many runs it could begin now, of those that must be delivered first. */
  readonly freeSlots?: number;
  /** Rejects if runs cannot be delivered. */
  check?(): Promise<void>;
  /** Stops delivering. Runs in progress are the engine's to end. */
  close(): Promise<void>;
}

export interface Backend {
  readonly journal: Journal;
  readonly dispatcher: Dispatcher;
  /** How often to look for what other processes did. Undefined if no other can reach this journal. */
  readonly pollMs: number | undefined;
  /** For a backend that several machines share. */
  readonly files?: SharedFiles;
  readonly peers?: Peers;
}

/** Hints to the other processes. A topic is the id of a run that has changed, `due` to ask for a sweep, or `files`. */
export interface Peers {
  tell(topic: string): void;
  listen(listener: (topics: readonly string[]) => void): void;
}

/** The latest write of a pipeline or a library step. */
export interface SharedFile {
  readonly name: string;
  /** New for each write. */
  readonly revision: string;
  /** Null for a file that was deleted. */
  readonly text: string | null;
  /** All that were ever put under the name. */
  readonly digests: readonly string[];
}

export interface SharedFiles {
  put(name: string, text: string | null, digests: readonly string[]): Promise<void>;
  /** Calls back when another process may have put one. */
  watch(listener: () => void): void;
  /** All but those at these revisions. */
  list(knownRevisions: readonly string[]): Promise<SharedFile[]>;
}

/** What a package with `"stepgate": {"backends": ["<url scheme>"]}` exports as `openBackend`. */
export type OpenBackend = (options: BackendOptions) => Promise<Backend>;

export interface BackendOptions {
  readonly url: string;
  /** False for a one-shot command, which must not be handed other runs. */
  readonly sharesWork: boolean;
  readonly logger: Logger;
}
