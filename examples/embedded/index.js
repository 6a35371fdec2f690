// The engine inside your own program, with an executor of your own.
import { BaseExecutor } from "@stepgate/core";
import { createEngine } from "@stepgate/engine";
import { z } from "zod";

/** Its confidence is the share of the required labels that the event has. */
class LabelsExecutor extends BaseExecutor {
  name = "labels";
  configSchema = z.object({ required: z.array(z.string()).min(1) });

  async execute({ executor_config: { required } }, context) {
    const missing = required.filter((label) => !context.event.labels[label]);
    return {
      confidence: 1 - missing.length / required.length,
      summary: missing.length === 0 ? "Every label is there." : `Missing: ${missing.join(", ")}.`,
    };
  }
}

const pipeline = `
name: intake
steps:
  - name: check-labels
    executor: labels
    executor_config: {required: [service, owner]}
    confidence_threshold: 1
`;

const engine = await createEngine({
  config: { database: { url: "sqlite::memory:" } },
  executors: [new LabelsExecutor()],
  pipelines: [pipeline],
});

for (const labels of [{ service: "db", owner: "storage" }, { service: "db" }]) {
  const run = await engine.run("intake", { summary: "Disk full", labels });
  console.log(`${run.status}: ${run.steps[0].parsed_output.summary}`);
}

// Nothing keeps the process alive after this.
await engine.close();
