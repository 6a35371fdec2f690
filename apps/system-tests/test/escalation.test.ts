import { describe, expect, test } from "vitest";
import { BACKENDS } from "./backends.js";
import { act, approval, call, eventually, startService } from "./timed-service.js";

const rules = { approvers: ["ana"], options: ["a", "b"], escalate: [{ after_seconds: 600, approvers: ["ben"] }] };
const child = { name: "child", steps: [approval("ask", { executor_config: rules })] };

describe.each(BACKENDS)("on $name, a child's approval that escalates", ({ createDatabase }) => {
  async function start(callKeys = {}) {
    const main = { name: "main", steps: [call("child", callKeys), act("danger")] };
    const service = await startService(await createDatabase(), [main, child], {
      config: { concurrency: { max_runs: 1 } },
    });
    const { id } = await service.engine.start("main");
    await service.engine.waitForRun(id, { until: "waiting" });
    const [{ token }] = await service.engine.listWaits({ approvals: true });
    const answer = async (user, decision) =>
      (await service.engine.signal(token, { value: { decision, option: "b" }, user, via: "test" })).outcome;
    return { service, id, answer };
  }

  test("takes the added approver's choice after a restart, and not before its time", async () => {
    const { service, id, answer } = await start();
    expect(await answer("ben", "approve")).toBe("refused");
    await service.stop();
    service.pass(600);
    await service.restart();
    await eventually(() => answer("ben", "approve")).toBe("settled");
    expect((await service.ended(id)).steps[0].parsed_output.option).toBe("b");
  });

  test("keeps a rejection that is read only after its parent has timed out", async () => {
    const { service, id, answer } = await start({ timeout_seconds: 60, on_failure: "continue" });
    await service.stop();
    await answer("ana", "reject");
    service.pass(700);
    await service.restart();
    expect(await service.ended(id)).toMatchObject({
      status: "escalated",
      reason: expect.stringContaining("Rejected by ana"),
    });
    expect(service.calls).toEqual([]);
  });
});
