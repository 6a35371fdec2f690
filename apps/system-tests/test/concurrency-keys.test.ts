import { describe, expect, test } from "vitest";
import { BACKENDS } from "./backends.js";
import { act, approval, call, startService } from "./timed-service.js";

describe.each(BACKENDS)("on $name", ({ createDatabase }) => {
  test.each([2, 3])("a cycle of %i concurrency keys fails one run, and frees the rest", async (size) => {
    const pipelines = [
      { name: "outer", concurrency_key: "{{ labels.own }}", steps: [approval("ask"), call("inner")] },
      { name: "inner", concurrency_key: "{{ labels.next }}", steps: [act("work")] },
    ];
    const service = await startService(await createDatabase(), pipelines);
    const ids = [];
    for (let own = 0; own < size; own++)
      ids.push((await service.engine.start("outer", { labels: { own, next: (own + 1) % size } })).id);
    const later = await service.engine.start("inner", { labels: { next: 0 } });
    await Promise.all((await service.waits(size)).map((wait) => service.decide(wait, "approve")));

    const runs = [];
    for (const id of ids) runs.push(await service.ended(id));
    expect(runs.map(({ status }) => status).sort()).toEqual([...Array(size - 1).fill("completed"), "failed"]);
    const { reason } = runs.find(({ status }) => status === "failed");
    for (const named of ["cycle", ...ids]) expect(reason).toContain(named);
    expect((await service.ended(later.id)).status).toBe("completed");
  });

  test("children with their parent's key go one at a time, within its turn", async () => {
    let [inside, most] = [0, 0];
    const work = async () => {
      most = Math.max(most, ++inside);
      await new Promise((resolve) => setTimeout(resolve, 20));
      inside -= 1;
    };
    const fanOut = (pipeline, over) => ({ fan_out: { ...call(pipeline), over } });
    const pipelines = [
      {
        name: "main",
        concurrency_key: "db",
        steps: [fanOut("leaf", [1, 2, 3, 4, 5]), { fan_out: { ...fanOut("middle", [1, 2]).fan_out, name: "deep" } }],
      },
      { name: "middle", concurrency_key: "db", steps: [fanOut("leaf", [1, 2])] },
      { name: "leaf", concurrency_key: "db", steps: [act("work")] },
      { name: "other", concurrency_key: "db", steps: [act("other")] },
    ];
    const service = await startService(await createDatabase(), pipelines, { handlers: { work } });
    const ids = [(await service.engine.start("main")).id, (await service.engine.start("other")).id];
    for (const id of ids) expect((await service.ended(id)).status).toBe("completed");
    expect([most, service.calls]).toEqual([1, [...Array(9).fill("work"), "other"]]);
  });
});
