import { startModelServer, verdict } from "@stepgate/test-support/fakes/model-server";
import { expect, test } from "vitest";
import { openProject, pipelineOf } from "./helpers.js";

test("a replay with another model does not fall back", async () => {
  const model = await startModelServer([verdict(), { status: 404 }, verdict()]);
  const { engine } = await openProject(
    { executors: { agent: { providers: { m: model.provider("anthropic") } } }, replay: { safe_agents: ["agent:sre"] } },
    {
      "agents/sre.yaml": "name: sre\nmodel: m/big\nmodel_fallbacks: [m/small]\n",
      "pipelines/job.yaml": pipelineOf({ agent: "sre" }),
    },
  );
  const past = await engine.run("job", { summary: "Down" });
  const { id } = await engine.replay(past.id, "work", { model: "m/down" });
  expect((await engine.waitForRun(id)).steps).toMatchObject([{ status: "failed", model: "down" }]);
  expect(model.seen.map(({ model }) => model)).toEqual(["big", "down"]);
});
