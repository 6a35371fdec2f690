import { agentKeyOf } from "@stepgate/core/host";
import { binExecutions } from "@stepgate/trust";
import type { CalibrationGroup, StepCalibration } from "../api/calibration.js";
import { nodesOf, type PipelineDefinition, type StepDefinition, stepAt, stepsOf } from "../definition/definition.js";
import { bucketOf } from "../interpreter/trust/calibration.js";
import type { LabelRow, StepRow } from "../journal/rows.js";
import type { Runtime } from "../worker/runtime.js";

const RECENT_RUNS = 5;

/** A step as it is written now, with the name of its row in a run. A fan-out has its first branch's. */
interface Written {
  readonly step: StepDefinition;
  readonly rowName: string;
}

/** An execution that shows what a bucket stands for, since a label has only the bucket's hash. */
interface Sample {
  readonly step: StepDefinition;
  readonly row: StepRow;
}

export async function getCalibration(runtime: Runtime, pipeline: string): Promise<StepCalibration[]> {
  const { journal, services, loaded } = runtime;
  const { n_min, bin_width } = services.calibration;
  const own = groupBy(oldestFirst(await journal.getLabels({ pipeline })), ({ subject }) => subject);
  const written = groupBy(writtenSteps(loaded.catalog.find(pipeline)?.definition), ({ step }) => step.name);
  const calibrated = [...written].flatMap(([name, all]) => (all.some(({ step }) => step.calibration) ? name : []));

  const steps: StepCalibration[] = [];
  for (const name of new Set([...own.keys(), ...calibrated])) {
    const [ownLabels, now] = [own.get(name) ?? [], written.get(name) ?? []];
    const ownBuckets = new Set(ownLabels.map(({ bucket }) => bucket));
    const found = calibrated.includes(name)
      ? await journal.getLabels({ subject: name })
      : (await Promise.all([...ownBuckets].map((bucket) => journal.getLabels({ bucket })))).flat();
    const buckets = groupBy(oldestFirst(found), ({ bucket }) => bucket);
    const recent = buckets.size > 0 ? await recentSamples(runtime, pipeline, now) : new Map<string, Sample>();

    const groups: CalibrationGroup[] = [];
    for (const [bucket, labels] of [...buckets].sort(([, a], [, b]) => b.length - a.length)) {
      const sample = recent.get(bucket) ?? (await findSample(runtime, labels.at(-1) as LabelRow));
      const outdated = sample ? !(await isLikeAny(runtime, sample.step, now)) : now.length === 0;
      if (!ownBuckets.has(bucket) && (outdated || !sample)) continue;
      const shared = [...groupBy(labels, ({ pipeline_name }) => pipeline_name)]
        .filter(([other]) => other !== pipeline)
        .map(([other, given]) => ({ pipeline: other, count: given.length }));
      groups.push({ ...namesOf(sample), outdated, bins: binExecutions(labels, bin_width), shared });
    }
    const bins = binExecutions(buckets.get(ownLabels.at(-1)?.bucket ?? "") ?? [], bin_width);
    const enforce = now.some(({ step }) => step.calibration?.enforce);
    if (groups.length > 0) steps.push({ step: name, n_min, bins, enforce, groups });
  }
  return steps;
}

function writtenSteps(definition: PipelineDefinition | undefined): Written[] {
  return (definition ? nodesOf(definition) : []).flatMap((node) =>
    stepsOf(node).map((step) => ({
      step,
      rowName: node.kind === "step" ? node.name : `${node.name}/${node.kind === "parallel" ? step.name : 0}`,
    })),
  );
}

/** By bucket. Labels outlive their runs, and these can still tell which of them the step is judged by. */
async function recentSamples(
  runtime: Runtime,
  pipeline: string,
  now: readonly Written[],
): Promise<Map<string, Sample>> {
  const samples = new Map<string, Sample>();
  for (const { id } of await runtime.journal.listRuns({ pipeline, limit: RECENT_RUNS })) {
    for (const { rowName } of now) {
      const sample = await findSample(runtime, { run_id: id, step: rowName });
      const bucket = sample?.row.trust_report && bucketOf(sample.step, sample.row);
      if (sample && bucket && !samples.has(bucket)) samples.set(bucket, sample);
    }
  }
  return samples;
}

async function findSample(
  { journal, definitions }: Runtime,
  place: Pick<LabelRow, "run_id" | "step">,
): Promise<Sample | undefined> {
  const [row] = await journal.getSteps(place.run_id, place.step);
  const run = row && (await journal.getRun(place.run_id));
  const step = run && stepAt((await definitions.get(run.definition_hash)).definition, row.position, row.branch);
  return step && { step, row };
}

/** The model is left out, since only a call tells which one answers. So is an agent that either leaves to its default. */
async function isLikeAny({ loaded }: Runtime, then: StepDefinition, now: readonly Written[]): Promise<boolean> {
  const alike = now.filter(({ step }) => step.executor === then.executor && step.prompt_hash === then.prompt_hash);
  if (alike.length === 0) return false;
  const { key } = await loaded.registry.get(then.executor).then(agentKeyOf, () => ({ key: undefined }));
  if (key === undefined) return true;
  const agent = then.executor_config[key];
  return agent === undefined || alike.some(({ step }) => (step.executor_config[key] ?? agent) === agent);
}

function namesOf(sample: Sample | undefined): Omit<CalibrationGroup, "outdated" | "bins" | "shared"> {
  const { executor = null, agent, agent_version = null, model = null, provider = null } = sample?.row ?? {};
  const prompt_hash = sample?.step.prompt_hash ?? null;
  return {
    agent: agent === undefined ? executor : `${executor}:${agent}`,
    agent_version,
    model,
    provider,
    prompt_hash,
  };
}

/** Run ids rise with time. */
function oldestFirst(labels: readonly LabelRow[]): LabelRow[] {
  return labels.toSorted((a, b) => Number(a.run_id > b.run_id) - Number(a.run_id < b.run_id));
}

function groupBy<Item>(items: readonly Item[], keyOf: (item: Item) => string): Map<string, Item[]> {
  const groups = new Map<string, Item[]>();
  for (const item of items) {
    const group = groups.get(keyOf(item)) ?? [];
    group.push(item);
    groups.set(keyOf(item), group);
  }
  return groups;
}
