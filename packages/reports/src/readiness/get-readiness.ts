import { basename } from "node:path";
import { type Problem, StepgateError } from "@stepgate/core";
import { closestName } from "@stepgate/core/template";
import type { Engine, PipelineDefinition, PipelineInfo } from "@stepgate/engine";
import { judgeAccuracy } from "./accuracy-tier.js";
import { judgeCalibration } from "./calibration-tier.js";
import { RUN_LIMIT, readEvidence } from "./evidence.js";
import { noteOn } from "./notes.js";
import { type Readiness, type StepReadiness, type TierVerdict, worstOf } from "./report.js";
import { type Subject, subjectsOf } from "./subjects.js";
import { judgeConfidence, judgeOperational } from "./tiers.js";
import { count, plural } from "./words.js";

/** How a pipeline's runs in its own stage measure up to its `readiness` criteria. Rejects with `not_found` or `bad_pipeline`. */
export async function getReadiness(engine: Engine, pipeline: string): Promise<Readiness> {
  const { definition, readiness, problems } = findInForce(engine, pipeline);
  const report = (verdict: Readiness["verdict"], summary: string, rest: Partial<Readiness>): Readiness => ({
    pipeline,
    stage: definition.stage,
    verdict,
    summary,
    mistakes: [],
    run_limit: RUN_LIMIT,
    steps: [],
    unjudged: [],
    ...rest,
  });

  // The criteria in force are then not those in the file, which is what would be promoted.
  const errors = problems.filter(({ severity }) => severity === "error");
  if (errors.length > 0)
    return report("invalid_criteria", "Nothing was judged, because the file has errors.", { mistakes: placed(errors) });
  const mistakes = placed(readiness?.mistakes ?? []);
  if (mistakes.length > 0) {
    const summary = `Nothing was judged, because the criteria have ${plural(mistakes.length, "mistake")}. Runs are not affected.`;
    return report("invalid_criteria", summary, { mistakes });
  }

  const steps: StepReadiness[] = [];
  const unjudged: string[] = [];
  for (const subject of subjectsOf(definition, readiness?.criteria ?? new Map())) {
    if (Object.values(subject.tiers).some(Boolean)) steps.push(await judge(engine, definition, subject));
    else unjudged.push(subject.name);
  }
  if (steps.length > 0) return report(worstOf(steps), summarise(steps), { steps, unjudged });
  const summary = 'No step has criteria, so nothing shows that it is ready. Add "readiness" to the pipeline or a step.';
  return report("no_criteria", summary, { unjudged });
}

async function judge(engine: Engine, definition: PipelineDefinition, subject: Subject): Promise<StepReadiness> {
  const { name: pipeline } = definition;
  const { operational, confidence, accuracy, calibration } = subject.tiers;
  const evidence = await readEvidence(engine, definition, subject);
  const tiers = [
    operational && judgeOperational(operational, evidence),
    confidence && judgeConfidence(confidence, evidence),
    accuracy && judgeAccuracy(accuracy, evidence, subject.node),
    calibration && (await judgeCalibration(calibration, evidence, { engine, pipeline, node: subject.node })),
  ].flatMap((tier) => tier ?? []);
  return { step: subject.name, verdict: worstOf(tiers), tiers, ...(await noteOn(engine, subject.node, evidence)) };
}

function summarise(steps: readonly StepReadiness[]): string {
  const tiers = steps.flatMap((step) => step.tiers);
  const number = (wanted: TierVerdict): number => tiers.filter(({ verdict }) => verdict === wanted).length;
  const [met, failed, open] = [number("pass"), number("fail"), number("insufficient_data")];
  if (met === tiers.length) {
    const failures = steps
      .filter((step) => step.failed > 0)
      .map(({ step, failed, runs }) => ` "${step}" had a failure in ${count(failed)} of ${plural(runs, "run")}.`);
    return `Ready: every criterion is met.${failures.join("")}`;
  }
  const parts = [
    met > 0 && `${count(met)} ${met === 1 ? "is" : "are"} met`,
    failed > 0 && `${count(failed)} ${failed === 1 ? "falls" : "fall"} short`,
    open > 0 && `${count(open)} ${open === 1 ? "needs" : "need"} more evidence`,
  ].filter((part) => part !== false);
  const all = `${count(tiers.length)} ${tiers.length === 1 ? "criterion" : "criteria"}`;
  return `Not ready${failed > 0 ? "" : " yet"}. Of ${all}, ${new Intl.ListFormat("en-GB").format(parts)}.`;
}

function findInForce(engine: Engine, name: string): PipelineInfo & { readonly definition: PipelineDefinition } {
  const files = engine.listPipelines();
  const named = files.filter((file) => file.name === name);
  for (const { definition, ...file } of named) if (definition) return { ...file, definition };

  const errorsOf = (some: readonly PipelineInfo[]): string[] =>
    placed(some.flatMap(({ problems }) => problems).filter(({ severity }) => severity === "error")).map(
      ({ file, line, message }) => `\n${file}:${line}: ${message}`,
    );
  if (named.length > 0)
    throw new StepgateError(`The pipeline "${name}" has errors, and is not loaded.${errorsOf(named).join("")}`, {
      code: "bad_pipeline",
    });
  const names = files.flatMap((file) => file.name ?? []);
  const meant = closestName(name, names);
  const fix = meant ? `Did you mean "${meant}"?` : `Loaded: ${names.slice(0, 30).join(", ") || "none"}.`;
  const unread = errorsOf(files.filter((file) => file.name === undefined));
  const more = unread.length > 0 ? ` These could not be read:${unread.join("")}` : "";
  throw new StepgateError(`There is no pipeline "${name}". ${fix}${more}`, { code: "not_found" });
}

/** Once each, though a library step may be used twice, and without the server's folders. */
function placed(problems: readonly Problem[]): Readiness["mistakes"] {
  const all = problems.map(({ file, line, message }) => ({ file: basename(file), line, message }));
  return [...new Map(all.map((one) => [JSON.stringify(one), one])).values()];
}
