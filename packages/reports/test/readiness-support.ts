import { join } from "node:path";
import { BaseExecutor } from "@stepgate/core";
import { createEngine } from "@stepgate/engine";
import { tempDirectory, writeFiles } from "@stepgate/test-support";
import { onTestFinished } from "vitest";
import { getReadiness } from "../src/index.js";

const anything = { "~standard": { version: 1, vendor: "test", validate: (value) => ({ value }) } };

/** Answers with the confidence that the script has for the step, or 1. Its check fails if the script says so. */
class StandIn extends BaseExecutor {
  configSchema = anything;

  constructor(name, state) {
    super();
    Object.assign(this, { name, state });
    if (name !== "gateway") return;
    this.channels = { telegram: { configSchema: anything, send: async () => {} } };
    this.checks = {
      probe: { configSchema: anything, run: async () => ({ passed: !state.script.failsCheck, detail: "probed" }) },
    };
  }

  async execute({ name }, context) {
    const { version = "v1", model = "large", fellBack, [name.split("/").at(-1)]: confidence = 1 } = this.state.script;
    if (fellBack) context.trace({ type: "model_fallback", to_model: model });
    context.report({ agent: "sre", agentVersion: version, model });
    if (confidence === "error") throw new Error("It broke.");
    return { confidence, summary: "Done." };
  }
}

export async function setUp(files) {
  const directory = tempDirectory(files);
  const state = { script: {} };
  const engine = await createEngine({
    config: {
      database: { url: "sqlite::memory:" },
      replay: { safe_agents: ["gateway:sre"] },
      pipeline_config_dir: join(directory, "pipelines"),
      step_library_dir: join(directory, "steps"),
    },
    executors: [new StandIn("gateway", state), new StandIn("notify", state)],
  });
  onTestFinished(() => engine.close({ graceSeconds: 0 }));
  return {
    engine,
    /** Gives the runs' ids. */
    async runs(pipeline, times, script = {}, event = {}) {
      state.script = script;
      const ids = [];
      while (ids.length < times) ids.push((await engine.run(pipeline, event)).id);
      return ids;
    },
    async mark(ids, outcome, step?) {
      for (const id of ids) await engine.giveFeedback(id, { outcome, step });
    },
    async edit(changed) {
      writeFiles(directory, changed);
      await engine.reload();
    },
    /** Each tier by "step tier", with its evidence. */
    async tiers(pipeline) {
      const { steps } = await getReadiness(engine, pipeline);
      return Object.fromEntries(
        steps.flatMap(({ step, tiers }) => tiers.map((one) => [`${step} ${one.tier}`, { ...one, ...one.evidence }])),
      );
    },
  };
}

export function verdictsOf(tiers) {
  return Object.fromEntries(Object.entries(tiers).map(([name, { verdict }]) => [name, verdict]));
}

export const file = (steps, rest = {}) => ({
  [`pipelines/${rest.name ?? "p"}.yaml`]: JSON.stringify({ name: "p", steps, ...rest }, null, 1),
});
export const step = (name, rest = {}) => ({ name, executor: "gateway", on_low_confidence: "proceed", ...rest });
