import { BaseExecutor } from "@stepgate/core";
import { expect, test } from "vitest";
import { z } from "zod";
import { BACKENDS } from "../backends.js";
import { eventually, startService } from "../timed-service.js";

/** Numbers its runs, and counts the approvals that they get. */
class Counting extends BaseExecutor {
  name = "counting";
  reentrant = true;
  configSchema = z.object({});

  async execute(_, context) {
    const number = await context.addToLedger((ledger = { runs: 0, approved: [] }) => {
      if (context.event.summary === "break") throw new Error("It cannot count.");
      return { entry: ledger.runs + 1, change: { value: { ...ledger, runs: ledger.runs + 1 } } };
    });
    await context.askApproval("ask", { message: `Number ${number}?` });
    return { confidence: 1, summary: String(number) };
  }

  updateLedger(ledger, { type, entry, wait }) {
    if (type === "feedback") throw new Error("It takes no marks.");
    return wait.value.decision === "approved"
      ? { value: { ...ledger, approved: [...ledger.approved, entry] } }
      : undefined;
  }
}

test.each(BACKENDS)(
  "on $name, any executor can keep a ledger, and its faults change nothing else",
  async ({ createDatabase }) => {
    const errors = [];
    const logger = { debug() {}, info() {}, warn() {}, error: (message) => errors.push(message) };
    const pipelines = [{ name: "main", steps: [{ name: "count", executor: "counting" }] }];
    const service = await startService(await createDatabase(), pipelines, {
      executors: () => [new Counting()],
      logger,
    });
    const runs = await Promise.all(
      ["a", "break", "b", "c"].map((summary) => service.engine.start("main", { summary })),
    );
    const waits = await service.waits(3);
    await service.restart();
    const { engine } = service;
    for (const wait of waits) await service.decide(wait, wait.message === "Number 2?" ? "approve" : "reject");
    const ended = await Promise.all(runs.map(({ id }) => service.ended(id)));
    expect(ended[1].reason).toContain("It cannot count.");
    expect(ended.map(({ steps }) => steps[0].parsed_output.summary).sort()).toEqual([
      "1",
      "2",
      "3",
      "It cannot count.",
    ]);

    await engine.giveFeedback(runs[0].id, { outcome: "incorrect" });
    expect(await engine.getFeedback(runs[0].id)).toHaveLength(1);
    await eventually(() => errors).toEqual(["The counting executor could not update its ledger: It takes no marks."]);
    const name = { pipeline: "main", step: "count", executor: "counting" };
    await expect(engine.changeLedger(name, () => JSON.parse("{"))).rejects.toThrow("JSON");
    expect(await engine.changeLedger({ ...name, step: "other" }, () => ({ value: 1 }))).toBe(false);
    expect(await engine.listLedgers("main")).toEqual([{ ...name, value: { runs: 3, approved: [2] } }]);
  },
);
