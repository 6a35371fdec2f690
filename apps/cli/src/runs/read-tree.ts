import { takesDecision } from "@stepgate/core/host";
import type { Feedback, RunLogEntry, RunRecord, RunSummary } from "@stepgate/engine";
import { type Approval, toApproval } from "../approvals/describe.js";
import type { Client } from "../client/client.js";
import { CommandError } from "../errors.js";
import { isOtherWait, type OtherWait, toOtherWait } from "../following/describe-wait.js";
import { mapInBatches } from "../in-batches.js";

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

export async function requireRun(client: Client, id: string): Promise<RunRecord> {
  const run = await client.getRun(id);
  if (!run) throw new CommandError(`There is no run ${JSON.stringify(id)}. List them with: stepgate runs list`);
  return run;
}

export async function readTree(client: Client, id: string, wholeLog: boolean): Promise<RunTree> {
  const run = await requireRun(client, id);
  const waits = (await client.listWaits(id)).filter(({ run_id }) => run_id === id);
  const children = await mapInBatches(await listChildren(client, id), (child) => readTree(client, child.id, wholeLog));
  return {
    ...run,
    approvals: waits.filter(takesDecision).map(toApproval),
    waits: waits.filter(isOtherWait).map(toOtherWait),
    log: await readLog(client, id, wholeLog),
    feedback: await client.getFeedback(id),
    children,
  };
}

/** The run first, and then all below it. With `status`, only the children that have it, and theirs. */
export async function readFamily(client: Client, id: string, status?: RunRecord["status"]): Promise<RunRecord[]> {
  const family = [await requireRun(client, id)];
  // The loop also visits the runs that it adds.
  for (const parent of family)
    for (const child of await client.listRuns({ parent_run_id: parent.id, status, limit: NO_LIMIT }))
      family.push(await requireRun(client, child.id));
  return family;
}

/** The oldest first. */
export async function listChildren(client: Client, id: string): Promise<RunSummary[]> {
  return (await client.listRuns({ parent_run_id: id, limit: NO_LIMIT })).reverse();
}

export async function readLog(client: Client, id: string, whole: boolean, from = 0): Promise<RunLogEntry[]> {
  const entries: RunLogEntry[] = [];
  for (let after = from; ; ) {
    const page = await client.getRunLog(id, { after });
    const last = page.at(-1);
    if (!last) return entries;
    entries.push(...page.filter(({ type }) => whole || type === "answer"));
    after = last.sequence;
  }
}
