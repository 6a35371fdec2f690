import { ANY, log, NOW, request } from "@stepgate/test-support/harness/journal-rows";
import { INITDB, sql } from "@stepgate/test-support/harness/postgres";
import { describe, expect, test, vi } from "vitest";
import { createDatabase, eventually, open, work } from "./support.js";

describe.skipIf(!INITDB)("delivery by BullMQ", () => {
  test("runs that have begun go first, each once, and never more than there are slots", async () => {
    const url = await createDatabase();
    const [backend, ...senders] = await Promise.all([open(url, true), open(url, true), open(url, true)]);
    for (const [id, urgent] of Object.entries({ new: false, newer: false, begun: true }))
      for (const sender of senders) sender.dispatcher.wake(id, urgent);
    // Closing sends everything. A wake-up that came while its job was held would rightly be delivered again.
    for (const sender of senders) await sender.dispatcher.close();
    const { delivered, ids } = work(backend, 2);
    await eventually(ids).toEqual(["begun", "new"]);
    expect(await sql(url, "SELECT name FROM stepgate_queue.job WHERE state = 'waiting'")).toEqual([{ name: "newer" }]);
    delivered[0].finish();
    await eventually(ids).toEqual(["begun", "new", "newer"]);
  });

  test("a job that gives up its slot stays active, and lets one more in", async () => {
    const url = await createDatabase();
    const backend = await open(url, true);
    const { delivered, ids } = work(backend, 1);
    for (const id of ["a", "b", "c"]) backend.dispatcher.wake(id, true);
    await eventually(ids).toEqual(["a"]);
    delivered[0].job.freeSlot();
    await eventually(ids).toEqual(["a", "b"]);
    expect(await sql(url, "SELECT name FROM stepgate_queue.job WHERE state = 'active' ORDER BY 1")).toEqual([
      { name: "a" },
      { name: "b" },
    ]);
  });

  test("a deadline is a delayed job, which swallows no wake-up for the present, and nor does an active job", async () => {
    const backend = await open(await createDatabase(), true);
    const { delivered, ids } = work(backend, 5);
    backend.dispatcher.wakeLater("run", 1, 3_600_000);
    backend.dispatcher.wake("run", true);
    await eventually(ids).toEqual(["run"]);
    backend.dispatcher.wake("run", true);
    backend.dispatcher.wakeLater("other", 2, 50);
    await eventually(ids).toEqual(["run", "other"]);
    delivered[0].finish();
    await eventually(() => delivered.map(({ dueAt }) => dueAt)).toEqual([undefined, 2, undefined]);
  });

  test.each(["before it is read", "before it is stored"])(
    "a delivery that is undone cannot claim its run, or take it from the next worker: %s",
    async (moment) => {
      const url = await createDatabase();
      const [first, second] = [await open(url, true), await open(url, true)];
      const asked = request({}, { claim: false });
      const claim = ({ journal }, { delivered }) => journal.claim(asked.run.id, { ...ANY, ...delivered[0].job }, NOW);
      await first.journal.create(asked, NOW);
      first.dispatcher.wake(asked.run.id, true);
      const undone = work(first, 1);
      await eventually(undone.ids).toHaveLength(1);

      // What a crash leaves of a delivery that had not reached the disk.
      const undo = () => sql(url, "UPDATE stepgate_queue.job SET state = 'waiting', lock_token = NULL");
      const { dialect } = first.journal;
      if (moment === "before it is read") await undo();
      else vi.spyOn(dialect, "apply").mockImplementationOnce((batch) => undo().then(() => dialect.apply(batch)));
      expect(await claim(first, undone)).toBeUndefined();

      const next = work(second, 1);
      await eventually(next.ids).toHaveLength(1);
      const { lease, isFirst } = await claim(second, next);
      expect([isFirst, await claim(first, undone)]).toEqual([true, undefined]);
      await second.journal.record(lease, [log("still mine")], NOW);
    },
  );

  test("a run whose job is gone, or lapsed with no worker left, is freed as of when it was last alive", async () => {
    const url = await createDatabase();
    const backend = await open(`${url}?takeover_seconds=1`, true);
    const { journal, dispatcher } = backend;
    const { delivered } = work(backend, 5);
    const requests = [request({}, { claim: false }), request({}, { claim: false })];
    for (const one of requests) {
      await journal.create(one, NOW);
      dispatcher.wake(one.run.id, true);
    }
    await eventually(() => delivered.length).toBe(2);
    const [gone, kept] = await Promise.all(
      delivered.map(({ runId, job }) => journal.claim(runId, { ...ANY, ...job }, NOW)),
    );
    await eventually(() => sql(url, "SELECT FROM stepgate_queue.job WHERE progress IS NOT NULL")).toHaveLength(2);
    delivered[0].finish();
    await eventually(async () => (await journal.due(ANY, NOW)).runs).toEqual([{ id: gone.lease.runId, urgent: true }]);
    await expect(journal.record(gone.lease, [log("stale")], NOW)).rejects.toMatchObject({ code: "lease_lost" });
    await journal.record(kept.lease, [log("alive")], NOW);

    // As a command finds it, a day after the last worker was killed.
    delivered[1].finish();
    await dispatcher.close();
    await sql(
      url,
      `INSERT INTO stepgate_queue.job (queue, id, seq, name, state, added_at_ms, locked_until_ms, progress)
       VALUES ('advance', $1, 1, $2, 'active', 0, 2000, '1000')`,
      [delivered[1].job.owner.slice("job ".length), kept.lease.runId],
    );
    const command = (await open(`${url}?takeover_seconds=1`)).journal;
    expect((await command.resume(kept.lease.runId, true)).woken).toEqual([kept.lease.runId]);
    expect(await command.claim(kept.lease.runId, ANY, NOW)).toMatchObject({ cutOffAt: 1000, resumed: true });
  });

  test("hints reach the other processes, however many there are, and not the sender", async () => {
    const url = await createDatabase();
    const [one, other] = [await open(url, true), await open(url, true)];
    const heard = [[], []];
    for (const [index, { peers }] of [one, other].entries()) peers.listen((topics) => heard[index].push(...topics));
    const topics = Array.from({ length: 1000 }, () => crypto.randomUUID());
    for (const topic of topics) one.peers.tell(topic);
    await eventually(() => heard[1]).toEqual(topics);
    other.peers.tell("due");
    await eventually(() => heard[0]).toEqual(["due"]);
  });
});
