import { setTimeout as sleep } from "node:timers/promises";
import { ANY, begin, log, NOW } from "@stepgate/test-support/harness/journal-rows";
import { INITDB, sql } from "@stepgate/test-support/harness/postgres";
import { startRelay } from "@stepgate/test-support/harness/relay";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { createDatabase, eventually, open, work } from "./support.js";

const spend = (id) => ({ kind: "spend", runIds: [id], tokens: 5, costUsd: null });
const totals = async (journal, id) => [
  (await journal.getLog(id, 0, 9)).length,
  (await journal.getRun(id)).total_tokens,
];

describe.skipIf(!INITDB)("when the network fails", () => {
  test("a commit whose reply is lost takes effect once", async () => {
    const relay = await startRelay(await createDatabase());
    const { journal } = await open(relay.url);
    const run = await begin(journal);
    let repliesToLose = 2;
    relay.onRequest = (bytes) => bytes.includes("once") && repliesToLose-- > 0 && "lose reply";
    await run.write(log("once"), spend(run.id));
    expect([repliesToLose, await totals(journal, run.id)]).toEqual([-1, [1, 5]]);
  });

  test.each(["lose reply", "lose request"])(
    "writes that are given again after a long outage count once: %s",
    async (fate) => {
      const relay = await startRelay(await createDatabase());
      const { journal } = await open(relay.url);
      const run = await begin(journal);
      // From here the process's time runs a hundred times as fast, so that its patience is soon over.
      const [now, began] = [performance.now.bind(performance), performance.now()];
      const clock = vi.spyOn(performance, "now").mockImplementation(() => began + (now() - began) * 100);
      onTestFinished(() => clock.mockRestore());
      relay.onRequest = (bytes) => {
        relay.isDown ||= bytes.includes("once");
        return relay.isDown && fate;
      };
      const writes = [log("once"), spend(run.id)];
      await expect(run.write(...writes)).rejects.toMatchObject({ code: "database" });
      Object.assign(relay, { isDown: false, onRequest: () => {} });
      expect(await totals(journal, run.id)).toEqual(fate === "lose reply" ? [1, 5] : [0, 0]);
      await journal.record({ ...run.lease }, writes, NOW);
      expect(await totals(journal, run.id)).toEqual([1, 5]);
    },
  );

  test("an outage that outlasts every lock and heartbeat takes nothing from anyone", async () => {
    const url = await createDatabase();
    const relay = await startRelay(`${url}?takeover_seconds=4`);
    const [holder, other] = [await open(relay.url, true), await open(relay.url, true)];
    const held = work(holder, 1);
    holder.dispatcher.wake("run", true);
    await eventually(held.ids).toEqual(["run"]);
    const taken = work(other, 1);
    const run = await begin(holder.journal);
    // On one machine the process would be known to be alive.
    await sql(url, "UPDATE owners SET machine = 'another'");
    await eventually(() => sql(url, "SELECT FROM stepgate_queue.job WHERE stalled_marked")).toHaveLength(1);

    relay.isDown = true;
    relay.hangUp();
    const sweeping = other.journal.due(ANY, NOW);
    await sleep(5_000);
    relay.isDown = false;
    expect((await sweeping).runs).toEqual([]);
    const back = Date.now();
    const checked = "SELECT FROM stepgate_queue.meta WHERE field = 'stalled-check' AND value::bigint > $1";
    await eventually(() => sql(url, checked, [back])).toHaveLength(1);
    expect([taken.ids(), (await other.journal.due(ANY, NOW)).runs]).toEqual([[], []]);
    await run.write(log("still mine"));
  });
});
