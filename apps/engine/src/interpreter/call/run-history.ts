import type { EarlierStep, RunHistory } from "@stepgate/core";
import { stepAt } from "../../definition/definition.js";
import { hashOf, stepVersions } from "../../definition/versions.js";
import type { RunRow, StepRow } from "../../journal/rows.js";
import type { ActiveStep } from "../session/active-step.js";
import type { Session } from "../session/session.js";

type Producer = EarlierStep["producers"][number];

/** `hold` keeps the call from parking during a later read. */
export async function readRunHistory(
  { session, row }: ActiveStep,
  callId: string,
  hold: <Result>(work: Promise<Result>) => Promise<Result>,
): Promise<RunHistory> {
  const { run, definition, services } = session;
  await session.saved();
  const above = await session.consult(Promise.all(run.ancestors.map(({ runId }) => services.journal.getRun(runId))));
  const runs = [run, ...above.flatMap((ancestor) => ancestor ?? [])];
  const root = runs.at(-1) as RunRow;
  const { fingerprint, source, summary, labels, inputs } = root.normalised_context;
  // A call's id is empty only for the step's first use of its own executor, and an origin's key starts with that id.
  const isDoneOver = ({ rerun_of, replay_of, origin }: RunRow): boolean =>
    (rerun_of ?? replay_of) !== null || (origin !== null && (origin.attempt > 1 || !origin.key.startsWith(" ")));
  return {
    refusal: (await findRefusal(session, runs)) ?? null,
    isRepeat: callId !== "" || runs.some(isDoneOver),
    incident: hashOf(fingerprint ?? [source, summary, labels, inputs]),
    promptVersion: stepVersions(definition, stepAt(definition, row.position, row.branch)?.name ?? "")?.prompt ?? "",
    getStep: (name) => hold(readEarlierStep(session, name)),
  };
}

async function findRefusal(session: Session, runs: readonly RunRow[]): Promise<string | undefined> {
  const { journal } = session.services;
  const [stored, marks] = await session.consult(
    Promise.all([journal.getRefusal((runs.at(-1) as RunRow).id), journal.getFeedback(session.run.id)]),
  );
  const ending = runs.find(({ verdict }) => verdict && verdict.status !== "completed" && verdict.status !== "failed");
  const isMarked = marks
    .flatMap((mark) => [mark, ...(mark.others ?? [])])
    .some(({ outcome }) => outcome === "incorrect");
  return stored ?? ending?.verdict?.reason ?? (isMarked ? "A step of this run is marked incorrect." : undefined);
}

async function readEarlierStep(session: Session, name: string): Promise<EarlierStep | undefined> {
  const { scope, history, definition } = session;
  const row = scope.owners.get(scope.steps[name]);
  const version = stepVersions(definition, name)?.whole;
  if (row?.status !== "completed" || !row.trust_report || version === undefined) return undefined;
  const rows = row.joined ? history.branches.of(row) : [row];
  const children = rows
    .flatMap((part) => history.children.ofStep(part.name))
    .filter(({ status }) => status !== "failed");
  const found = [...rows.flatMap(producersOf), ...(await session.consult(producersBelow(session, children)))];
  const unique = new Map(found.map((producer) => [JSON.stringify(producer), producer]));
  const producers = [...unique.keys()].sort().map((key) => unique.get(key) as Producer);
  return { trust: row.trust_report.trust, version, producers };
}

async function producersBelow(session: Session, children: readonly { readonly id: string }[]): Promise<Producer[]> {
  const { journal } = session.services;
  const found: Producer[] = [];
  const ids = children.map(({ id }) => id);
  // It grows as it goes, so that it reaches any depth.
  for (const id of ids) {
    const stored = await journal.readHistory(id);
    if (!stored) continue;
    found.push({ name: stored.run.pipeline_name, version: stored.run.definition_hash });
    for (const row of stored.steps) found.push(...producersOf(row));
    for (const child of stored.children) ids.push(child.id);
  }
  return found;
}

function producersOf(row: StepRow): Producer[] {
  return [row, ...Object.values(row.reviewers ?? {})].flatMap(({ executor, agent, agent_version, model, provider }) => {
    const hasAgent = agent !== undefined || agent_version !== undefined;
    const prefix = provider && !model?.startsWith(`${provider}/`) ? `${provider}/` : "";
    return [
      ...(hasAgent ? [{ name: agent ?? executor, version: agent_version ?? null }] : []),
      ...(model === undefined ? [] : [{ name: prefix + model, version: null }]),
    ];
  });
}
