import { takesDecision } from "@stepgate/core/host";
import type { Engine, Feedback, RunLogEntry, RunRecord } from "@stepgate/engine";
import { type Approval, toApproval } from "../approvals/describe.js";
import { CommandError } from "../errors.js";
import { isOtherWait, type OtherWait, toOtherWait } from "../following/describe-wait.js";

const NO_LIMIT = 1_000_000;

export interface RunTree extends RunRecord {
  /** Its own open ones. */
  readonly approvals: readonly Approval[];
  /** Its own open waits that are not approvals. */
  readonly waits: readonly OtherWait[];
  /** Only the answers, unless the whole log was asked for. */
  readonly log: readonly RunLogEntry[];
  readonly feedback: readonly Feedback[];
  readonly children: readonly RunTree[];
}

export async function requireRun(engine: Engine, id: string): Promise<RunRecord> {
  const run = await engine.getRun(id);
  if (!run) throw new CommandError(`There is no run ${JSON.stringify(id)}. List them with: stepgate runs list`);
  return run;
}

export async function readTree(engine: Engine, id: string, wholeLog: boolean): Promise<RunTree> {
  const run = await requireRun(engine, id);
  const waits = (await engine.listWaits({ run_id: id })).filter(({ run_id }) => run_id === id);
  const children: RunTree[] = [];
  for (const child of (await engine.listRuns({ parent_run_id: id, limit: NO_LIMIT })).reverse())
    children.push(await readTree(engine, child.id, wholeLog));
  return {
    ...run,
    approvals: waits.filter(takesDecision).map(toApproval),
    waits: waits.filter(isOtherWait).map(toOtherWait),
    log: await readLog(engine, id, wholeLog),
    feedback: await engine.getFeedback(id),
    children,
  };
}

/** The run first, and then all below it. With `status`, only the children that have it, and theirs. */
export async function readFamily(engine: Engine, id: string, status?: RunRecord["status"]): Promise<RunRecord[]> {
  const family = [await requireRun(engine, id)];
  // The loop also visits the runs that it adds.
  for (const parent of family)
    for (const child of await engine.listRuns({ parent_run_id: parent.id, status, limit: NO_LIMIT }))
      family.push(await requireRun(engine, child.id));
  return family;
}

async function readLog(engine: Engine, id: string, whole: boolean): Promise<RunLogEntry[]> {
  const entries: RunLogEntry[] = [];
  for (let after = 0; ; ) {
    const page = await engine.getRunLog(id, { after });
    const last = page.at(-1);
    if (!last) return entries;
    entries.push(...page.filter(({ type }) => whole || type === "answer"));
    after = last.sequence;
  }
}
