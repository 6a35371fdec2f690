import type { AnswerResult, JsonObject, Logger } from "@stepgate/core";
import type { Engine, RunLogEntry, RunSummary, Schedules, StepRecord } from "@stepgate/engine";
import type { Caller } from "./access/roles.js";
import type { AccessRules } from "./access/rules.js";
import type { UnmatchedEvent } from "./intake/unmatched-events.js";
import type { Editor } from "./writes/editor.js";

export interface Decision {
  readonly decision: "approve" | "reject";
  readonly comment?: string;
  readonly option?: string;
  readonly values?: JsonObject;
}

export type RunUpdate =
  | { readonly type: "run"; readonly run: RunSummary }
  | { readonly type: "step"; readonly step: StepRecord }
  | { readonly type: "log"; readonly entry: RunLogEntry };

/** What the API routes and the pages share. */
export interface ServerContext {
  readonly engine: Engine;
  readonly logger: Logger;
  /** As they are now. A reload may change them, so ask for each request. */
  accessRules(): AccessRules;
  /** The one path for a decision. `caller` is undefined for someone who only holds the approval's link. */
  decide(token: string, decision: Decision, caller: Caller | undefined, via: "api" | "web"): Promise<AnswerResult>;
  /** Takes out of a text the waits' tokens that its reader may not have. A log or an error may hold one. */
  hideTokens(text: string, reader: Caller | undefined): Promise<string>;
  readonly reload: Editor["reload"];
  listUnmatched(): readonly UnmatchedEvent[];
  readonly listSchedules: Schedules["list"];
  /** The run as it stands, its log after a sequence number, and then each change, until it ends or the signal aborts. */
  followRun(runId: string, afterSequence: number, signal: AbortSignal): AsyncIterable<RunUpdate>;
}
