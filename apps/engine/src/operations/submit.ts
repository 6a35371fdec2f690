import { isStepgateError, type PipelineEvent, StepgateError } from "@stepgate/core";
import type { Submission } from "../api/engine.js";
import type { SubmitOptions } from "../api/options.js";
import type { Pipeline } from "../definition/definition.js";
import type { Incoming } from "../intake/incoming.js";
import { compileMatcher, matches } from "../intake/match.js";
import type { Runtime } from "../worker/runtime.js";
import { cancelRun } from "./operations.js";
import { admitEvent, identityOf, receive, toEvent } from "./starting.js";

/** What became of one event. `error` is the sender's answer if nothing comes of the whole payload. */
interface Outcome extends Pick<Submission, "status">, Partial<Pick<Submission, "pipeline" | "run_id" | "reason">> {
  readonly incoming: Incoming;
  readonly error?: StepgateError;
}

/** Of the alerts that might have stood for their group, the one to report. */
const PREFERRED: readonly Submission["status"][] = ["accepted", "deduplicated", "skipped_testing", "ignored"];

export async function submit(runtime: Runtime, payload: unknown, options: SubmitOptions): Promise<Submission[]> {
  const events = await receive(runtime, payload, options);
  // Before anything is started, so that a full queue cannot keep the run of a resolved alert alive.
  const cancels = new Map<Incoming, Outcome[]>();
  for (const incoming of events) if (incoming.resolved) cancels.set(incoming, await cancel(runtime, incoming, options));

  const outcomes: Outcome[] = [];
  let hasStarted = false;
  for (const incoming of events) {
    const cancelled = cancels.get(incoming) ?? [];
    outcomes.push(...cancelled);
    if (cancelled.length > 0 || (incoming.isFallback && hasStarted)) continue;
    const outcome = await take(runtime, incoming, options);
    hasStarted ||= outcome.status === "accepted";
    outcomes.push(outcome);
  }

  if (outcomes.every(({ status }) => status === "ignored" || status === "refused")) {
    const { error } = outcomes.find(({ status }) => status === "refused") ?? outcomes.find(({ error }) => error) ?? {};
    if (error) throw error;
  }
  return (events.some(({ isFallback }) => isFallback) ? forGroup(outcomes) : outcomes).map(toSubmission);
}

/** One outcome stands for a group that gets one run. A cancel or a refusal is always reported. */
function forGroup(outcomes: readonly Outcome[]): Outcome[] {
  const chosen = PREFERRED.map((wanted) => outcomes.find(({ status }) => status === wanted)).find(Boolean);
  const others = outcomes.filter(({ status }) => !PREFERRED.includes(status));
  const neededNothing = chosen?.status === "ignored" && !chosen.error;
  return !chosen || (neededNothing && others.length > 0) ? others : [chosen, ...others];
}

function toSubmission({ incoming: { event }, error: _error, ...outcome }: Outcome): Submission {
  const { source, severity, summary } = event;
  return { run_id: null, pipeline: null, source, severity, summary, ...outcome };
}

/** A fault of the event's own is its outcome. Any other, such as a full queue, is thrown, so that the sender tries again. */
async function take(runtime: Runtime, incoming: Incoming, options: SubmitOptions): Promise<Outcome> {
  const event = toEvent(runtime, incoming, options);
  const pipeline = await findPipeline(runtime, event, options);
  if (pipeline instanceof StepgateError)
    return { incoming, status: "ignored", reason: pipeline.message, error: incoming.resolved ? undefined : pipeline };

  const { definition } = pipeline;
  const { name, stage, trigger } = definition;
  const about = { incoming, pipeline: name };
  const refuse = (error: StepgateError): Outcome => {
    const reason = runtime.services.variables.secrets.maskText(error.message);
    return { ...about, status: "refused", reason, error };
  };
  if (!(await isOpenTo(event.team, pipeline))) {
    const message = `The trigger of "${name}" is not for the team "${event.team}". Use its own team's token, or add this team to its match.`;
    return refuse(new StepgateError(message, { code: "forbidden" }));
  }
  if (incoming.resolved && trigger?.on_resolved !== "run")
    return { ...about, status: "ignored", reason: "The alert is resolved." };
  if (stage === "testing" && !options.allowTesting) {
    const reason = 'The pipeline is in testing. Set "stage: production" in it, or pass allow_testing=true.';
    return { ...about, status: "skipped_testing", reason };
  }
  try {
    const identity = identityOf(runtime, definition, incoming, options);
    const { run, result } = await admitEvent(runtime, pipeline, event, identity);
    if (result.outcome !== "duplicate") return { ...about, status: "accepted", run_id: run.id };
    return { ...about, status: "deduplicated", run_id: result.by, reason: "This event has already started a run." };
  } catch (error) {
    if (isStepgateError(error) && error.code === "bad_event") return refuse(error);
    throw error;
  }
}

async function findPipeline(
  { loaded: { catalog } }: Runtime,
  event: PipelineEvent,
  { allowTesting }: SubmitOptions,
): Promise<Pipeline | StepgateError> {
  const none = (message: string): StepgateError => new StepgateError(message, { code: "no_pipeline" });
  // The sender may be a team, so the reply lists no pipelines.
  if (event.pipeline !== null)
    return (
      catalog.find(event.pipeline) ??
      none(
        `No pipeline ${JSON.stringify(event.pipeline.slice(0, 200))} is loaded. Check the name; if it is right, the file has errors, which stepgate validate shows.`,
      )
    );
  let inTesting: Pipeline | undefined;
  for (const pipeline of catalog.pipelines) {
    const { trigger, stage } = pipeline.definition;
    if (!trigger || !(await matches(trigger, event))) continue;
    if (stage === "production" || allowTesting) return pipeline;
    inTesting ??= pipeline;
  }
  return (
    inTesting ?? none("No pipeline's trigger matches this event. Name one in \"pipeline\", or widen a trigger's match.")
  );
}

/** Naming a pipeline skips its trigger, except for the part that says whose it is. */
async function isOpenTo(team: string | null, { definition }: Pipeline): Promise<boolean> {
  const matcher = definition.trigger?.match.team;
  return team === null || matcher === undefined || (await compileMatcher(matcher))(team);
}

/** It does not match triggers again, because an alert's annotations can change between firing and resolving. */
async function cancel(runtime: Runtime, incoming: Incoming, options: SubmitOptions): Promise<Outcome[]> {
  const cancelled: Outcome[] = [];
  for (const { definition } of runtime.loaded.catalog.pipelines) {
    const identity =
      definition.trigger?.on_resolved === "cancel" &&
      identityOf(runtime, definition, { ...incoming, resolved: false }, options);
    for (const run_id of identity ? await runtime.journal.findUnfinished(identity.key) : []) {
      // A notification that comes late may resolve an earlier episode than the one that the run is for.
      const began = (await runtime.journal.getRun(run_id))?.normalised_context.metadata.starts_at;
      if (Date.parse(String(began)) > Date.parse(incoming.episode ?? "")) continue;
      await cancelRun(runtime, run_id, "The alert was resolved.");
      cancelled.push({ incoming, status: "cancelled", run_id, pipeline: definition.name });
    }
  }
  return cancelled;
}
