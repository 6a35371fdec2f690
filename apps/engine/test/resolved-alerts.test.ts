import { expect, test } from "vitest";
import { asks, pipeline, setUp } from "./support.js";

test("a resolved alert that comes late does not cancel the run of a later firing", async () => {
  const { engine } = await setUp(pipeline([asks("a")], { trigger: { match: {}, on_resolved: "cancel" } }));
  const send = async (status, startsAt) => {
    const alerts = [{ status, startsAt, labels: { alertname: "Down" } }];
    return (await engine.submit({ alerts }, { source: "alertmanager" }))[0].status;
  };
  expect(await send("firing", "2030-01-01T05:20:00Z")).toBe("accepted");
  expect(await send("resolved", "2030-01-01T05:00:00Z")).toBe("ignored");
  expect(await send("resolved", "2030-01-01T05:20:00Z")).toBe("cancelled");
});
