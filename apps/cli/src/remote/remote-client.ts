import { type JsonObject, StepgateError } from "@stepgate/core";
import type {
  AuditEntry,
  AuditFilter,
  EventOptions,
  Feedback,
  FeedbackInput,
  Pause,
  PauseRequest,
  RunFilter,
  RunLogEntry,
  RunRecord,
  RunSummary,
} from "@stepgate/engine";
import type {
  AutonomyReport,
  AutonomyRevocation,
  Insights,
  InsightsFilter,
  Readiness,
  ReplayReport,
  ReplayRequest,
  ReplaySummary,
  RevokeAutonomyOptions,
} from "@stepgate/reports";
import type { PipelineOutline, ShownWait } from "@stepgate/server/internal";
import type { Answered, Begun, Client, Decision, Details, OpenWait } from "../client/client.js";
import { codeOf } from "../errors.js";
import { EXIT_BY_STATUS } from "../exit-codes.js";
import { Api, segment } from "./api.js";

const DEFAULT_LIMIT = 50;
const ANSWER_REFUSALS: Readonly<Record<string, "refused" | "closed">> = {
  forbidden: "refused",
  bad_request: "refused",
  conflict: "closed",
};

export interface RemoteStart extends Pick<EventOptions, "source" | "headers" | "strategy" | "team"> {
  readonly event: JsonObject;
  readonly inputs?: Readonly<Record<string, string>>;
}

interface Accepted {
  readonly status: "accepted" | "deduplicated";
  readonly run_id: string;
  readonly pipeline: string;
  readonly queued_behind?: string | null;
}

/** A server's engine, through its API. No act is ever sent twice. */
export class RemoteClient implements Client {
  readonly url: string;
  readonly #api: Api;

  constructor(url: string) {
    this.#api = new Api(url);
    this.url = this.#api.url;
  }

  async getRun(id: string): Promise<RunRecord | undefined> {
    const run = await orUndefined(() => this.#api.get<RunRecord>(runPath(id)));
    return run && this.#checked(run);
  }

  async listRuns({ limit = DEFAULT_LIMIT, ...filter }: RunFilter = {}): Promise<RunSummary[]> {
    // The server takes an empty filter for none.
    if (Object.values(filter).includes("")) return [];
    const runs = await this.#api.list<RunSummary>("/runs", "runs", filter, limit);
    // Such a server passes over the filters that it does not know.
    if ((filter.label ?? filter.q ?? filter.since ?? filter.until) && runs.some((run) => !("started_by" in run)))
      throw new StepgateError(`${this.url}: The server is too old to search its runs. Upgrade it.`, {
        code: "refused",
      });
    return runs;
  }

  getRunLog(id: string, options: { readonly after?: number } = {}): Promise<RunLogEntry[]> {
    return this.#api.page(`${runPath(id)}/log`, "entries", options);
  }

  getRunPipeline(id: string): Promise<PipelineOutline> {
    return this.#api.get(`${runPath(id)}/outline`);
  }

  getFeedback(id: string): Promise<Feedback[]> {
    return this.#api.page(`${runPath(id)}/feedback/all`, "feedback");
  }

  listPauses(): Promise<Pause[]> {
    return this.#api.page("/pauses", "pauses");
  }

  listAudit({ limit = DEFAULT_LIMIT, ...filter }: AuditFilter = {}): Promise<AuditEntry[]> {
    return this.#api.list("/audit", "entries", filter, limit);
  }

  async getInsights(filter: InsightsFilter): Promise<Insights> {
    const insights = await this.#api.get<Insights>("/insights", filter);
    return Array.isArray(insights.periods) ? insights : this.#api.misfit();
  }

  async listWaits(runId: string): Promise<OpenWait[]> {
    return (await this.#api.list<ShownWait>(`${runPath(runId)}/waits`, "waits")).map(toOpenWait);
  }

  async listApprovals(): Promise<OpenWait[]> {
    return (await this.#api.list<ShownWait>("/approvals", "approvals")).map(toOpenWait);
  }

  async getReadiness(pipeline: string): Promise<Readiness> {
    const report = await this.#api.get<Readiness>(`/pipelines/${segment(pipeline, "pipeline")}/promotion-readiness`);
    return [report.steps, report.mistakes, report.unjudged].every(Array.isArray) ? report : this.#api.misfit();
  }

  /** The server gives no token to those who may not. */
  checkMayAnswer(): void {}

  async answer(token: string, decision: Decision, details: Details): Promise<Answered> {
    const path = (): string => `/approvals/${segment(token, "approval")}`;
    const wait = await orUndefined(() => this.#api.get<ShownWait>(path()));
    if (!wait) return { outcome: "unknown", message: "There is no such token. Check that it was copied whole." };
    try {
      const { status, message } = await this.#api.act<Record<"status" | "message", string>>(
        "POST",
        `${path()}/${decision}`,
        details,
      );
      return { outcome: status === "pending" ? "kept" : "settled", message, wait };
    } catch (error) {
      const outcome = ANSWER_REFUSALS[codeOf(error)];
      if (!outcome) throw error;
      return { outcome, message: this.#api.reasonOf(error), wait };
    }
  }

  async start(pipeline: string, request: RemoteStart): Promise<Begun> {
    return this.#begun(await this.#api.act("POST", `/pipelines/${segment(pipeline, "pipeline")}/start`, request));
  }

  async cancel(id: string, reason: string, force: boolean): ReturnType<Client["cancel"]> {
    try {
      return { run: this.#checked(await this.#api.act("POST", `${runPath(id)}/cancel`, { reason, force })) };
    } catch (error) {
      const run = codeOf(error) === "conflict" && (await this.getRun(id));
      if (!run) throw error;
      return { run, refusal: this.#api.reasonOf(error) };
    }
  }

  async resume(id: string): Promise<RunRecord> {
    return this.#checked(await this.#api.act("POST", `${runPath(id)}/resume`));
  }

  async rerun(id: string, from_step: string): Promise<Begun> {
    return this.#begun(await this.#api.act("POST", `${runPath(id)}/rerun`, { from_step }));
  }

  startReplay({ pipeline, ...body }: ReplayRequest): Promise<ReplayReport> {
    return this.#api.act("POST", `/pipelines/${segment(pipeline, "pipeline")}/replays`, body);
  }

  getReplay(id: string): Promise<ReplayReport> {
    return this.#api.get(`/replays/${segment(id, "run")}`);
  }

  listReplays(pipeline: string): Promise<ReplaySummary[]> {
    return this.#api.page(`/pipelines/${segment(pipeline, "pipeline")}/replays`, "replays");
  }

  async pause(request: PauseRequest): Promise<Pause> {
    return (await this.#api.act<{ pause?: Pause }>("POST", "/pause", request)).pause ?? this.#api.misfit();
  }

  async unpause(pipeline: string | undefined): Promise<Pause | undefined> {
    return (await this.#api.act<{ lifted: Pause | null }>("POST", "/unpause", { pipeline })).lifted ?? undefined;
  }

  async getAutonomy(pipeline: string): Promise<AutonomyReport> {
    const report = await this.#api.get<AutonomyReport>(`/pipelines/${segment(pipeline, "pipeline")}/autonomy`);
    return Array.isArray(report.approvals) ? report : this.#api.misfit();
  }

  async revokeAutonomy(pipeline: string, options: RevokeAutonomyOptions): Promise<AutonomyRevocation> {
    const path = `/pipelines/${segment(pipeline, "pipeline")}/autonomy/revoke`;
    const result = await this.#api.act<AutonomyRevocation>("POST", path, options);
    return Array.isArray(result.revoked) ? result : this.#api.misfit();
  }

  async giveFeedback(id: string, { step, ...mark }: FeedbackInput): Promise<Feedback> {
    const { feedback } = await this.#api.act<{ feedback?: Feedback }>("POST", feedbackPath(id, step), mark);
    return feedback ?? this.#api.misfit();
  }

  async removeFeedback(id: string, step: string | undefined): Promise<boolean> {
    return (await this.#api.act<{ removed: boolean }>("DELETE", feedbackPath(id, step))).removed;
  }

  #begun({ status, run_id: id, pipeline: pipeline_name, queued_behind }: Accepted): Begun {
    if (typeof id !== "string") this.#api.misfit();
    return { id, pipeline_name, duplicate: status === "deduplicated", queued_behind };
  }

  /** The exit code comes from the status, so one that is not understood must not pass. */
  #checked(run: RunRecord): RunRecord {
    return Object.hasOwn(EXIT_BY_STATUS, run.status) && Array.isArray(run.steps) ? run : this.#api.misfit();
  }
}

function runPath(id: string): string {
  return `/runs/${segment(id, "run")}`;
}

function feedbackPath(id: string, step: string | undefined): string {
  const parts = step?.split("/").map((part) => segment(part, "step"));
  return `${runPath(id)}${parts ? `/steps/${parts.join("/")}` : ""}/feedback`;
}

function toOpenWait({ terms, ...wait }: ShownWait): OpenWait {
  return { ...wait, data: (terms ?? null) as OpenWait["data"] };
}

async function orUndefined<Found>(find: () => Promise<Found>): Promise<Found | undefined> {
  try {
    return await find();
  } catch (error) {
    if (codeOf(error) === "not_found") return undefined;
    throw error;
  }
}
