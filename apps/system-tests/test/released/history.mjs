import { createEngine } from "@stepgate/engine";
import { HumanExecutor } from "@stepgate/executor-human";
import { PipelineExecutor } from "@stepgate/executor-pipeline";
import { WebhookExecutor } from "@stepgate/executor-webhook";

export function openEngine(url, deskUrl, pipelines = []) {
  return createEngine({
    config: { database: { url } },
    packageDirectories: [import.meta.dirname],
    executors: [new HumanExecutor(), new PipelineExecutor(), new WebhookExecutor()],
    env: { DESK_URL: deskUrl },
    pipelines,
  });
}

export async function readHistory(engine) {
  const runs = (await engine.listRuns()).map(async ({ id }) => ({
    run: await engine.getRun(id),
    log: await engine.getRunLog(id),
    feedback: await engine.getFeedback(id),
  }));
  return JSON.parse(JSON.stringify({ runs: await Promise.all(runs), waits: await engine.listWaits() }));
}
