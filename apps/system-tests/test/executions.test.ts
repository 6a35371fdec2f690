import { describe, expect, test } from "vitest";
import { BACKENDS } from "./backends.js";
import { act, approval, startService } from "./timed-service.js";

const PIPELINES = [
  {
    name: "main",
    stage: "testing",
    steps: [
      act("go"),
      { parallel: { name: "go-on", steps: [act("left"), act("right")] } },
      { ...act("never"), when: "false" },
    ],
  },
  { name: "waits", steps: [approval("ask")] },
];

describe.each(BACKENDS)("a step's executions on $name", ({ createDatabase }) => {
  test("are those that ran to their end, the newest first, with the label that stands", async () => {
    const service = await startService(await createDatabase(), PIPELINES);
    const { engine } = service;
    const ids = [];
    while (ids.length < 3) ids.unshift((await engine.run("main")).id);
    const rerun = await engine.waitForRun((await engine.rerun(ids[0], "go-on")).id);
    await engine.giveFeedback(ids[1], { outcome: "partial" });
    await engine.giveFeedback(ids[1], { step: "go-on/left", outcome: "correct" });
    const list = (step, more = {}) => engine.listExecutions({ pipeline: "main", step, ...more });

    expect(await list("go")).toMatchObject([
      { run_id: ids[0], name: "go", status: "completed", effective_confidence: 1, label: null },
      { run_id: ids[1], label: { value: 0.5, source: "run" }, definition: { name: "go" } },
      { run_id: ids[2] },
    ]);
    expect(await list("go-on", { run_id: ids[1] })).toMatchObject([
      { name: "go-on", bucket: null },
      { name: "go-on/left", label: { value: 1, source: "step" }, bucket: expect.any(String) },
      { name: "go-on/right", label: { value: 0.5, source: "run" } },
    ]);
    expect(await list("go-on/left", { runs: 2 })).toMatchObject([{ run_id: rerun.id }, { run_id: ids[0] }]);
    expect(await list("go-on", { limit: 4 })).toHaveLength(6);
    expect(await list("go", { stage: "production" })).toEqual([]);
    expect(await list("never")).toEqual([]);

    await engine.start("waits");
    await service.waits(1);
    expect(await engine.listExecutions({ pipeline: "waits", step: "ask" })).toEqual([]);
  });
});
