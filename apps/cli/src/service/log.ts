import type { Logger } from "@stepgate/core";
import type { Engine, EngineEvent } from "@stepgate/engine";

export async function logFiles(engine: Engine, logger: Logger): Promise<void> {
  const { formatProblem } = await import("@stepgate/yaml-file");
  for (const problem of engine.problems) {
    const text = formatProblem(problem).replace(` ${problem.severity}:`, "");
    logger[problem.severity === "error" ? "error" : "warn"](text);
  }
  const loaded = engine.listPipelines().flatMap(({ definition }) => definition ?? []);
  if (loaded.length === 0) logger.warn(`No pipeline is loaded. Put one in ${engine.settings.pipeline_config_dir}.`);
  else logger.info(`Pipelines loaded: ${loaded.length}.`);
  const muted = loaded.filter(({ stage, trigger }) => trigger && stage === "testing").map(({ name }) => name);
  if (muted.length > 0)
    logger.info(
      `Outside events skip these until they say "stage: production" or get allow_testing=true: ${muted.join(", ")}`,
    );
}

export function logRun(event: EngineEvent, logger: Logger): void {
  if (event.type !== "run") return;
  const { id, pipeline_name, status, reason } = event.run;
  const level = status === "queued" || status === "running" ? "debug" : "info";
  logger[level](`${pipeline_name}: ${status}${reason ? `. ${reason}` : ""}`, { run_id: id });
}
