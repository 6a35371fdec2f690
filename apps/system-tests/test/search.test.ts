import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { BACKENDS } from "./backends.js";
import { act, call, startService } from "./timed-service.js";

const HOUR = 3600;
const PIPELINES = [
  { name: "main", steps: [act("a")] },
  { name: "parent", steps: [call("main")] },
];

describe.each(BACKENDS)("a search on $name", ({ createDatabase }) => {
  async function start(options) {
    const service = await startService(await createDatabase(), PIPELINES, options);
    const run = async (event) => (await service.engine.run("main", event)).id;
    const find = async (filter) => (await service.engine.listRuns(filter)).map(({ id }) => id);
    return { service, run, find };
  }

  test("takes labels whole, and text as it is written, in any case", async () => {
    const { run, find } = await start({ env: { KEY: "hunter2-hunter2" }, config: { auth: { token: "${KEY}" } } });
    const long = "é".repeat(20_000);
    const plain = await run({ summary: "Disk full", labels: { service: "cart", replicas: 3, blank: "" } });
    const odd = await run({
      summary: `Größe: 100% ΟΔΟΣ a_b \\ ! \0 \ud800 hunter2-hunter2 ${long} at the end`,
      labels: { service: "cart-eu", url: "/a?b=c", long, nul: "a\0b", "url=/a?b": "d" },
    });
    for (const label of ["service=cart", "replicas=3", "blank="])
      expect(await find({ label: [label] })).toEqual([plain]);
    for (const label of ["url=/a?b=c", `long=${long}`, "nul=a\0b"])
      expect(await find({ label: [label] })).toEqual([odd]);
    for (const label of [["service=Cart"], ["url=/a?b=d"], [`long=${long}x`], ["service=cart", "url=/a?b=c"]])
      expect(await find({ label })).toEqual([]);
    for (const q of ["GRÖSSE", "gro\u0308ße", "%", "_", "\\", "!", "οδος", "\0", " the END ", "service=cart-"])
      expect(await find({ q }), q).toEqual([odd]);
    for (const q of ["d_sk", "d%l", "hunter2", "' OR 1=1 --"]) expect(await find({ q }), q).toEqual([]);
    expect(await find({ q: "cart" })).toEqual([odd, plain]);
  });

  test("reads spans, days and times, and refuses what it would have to guess", async () => {
    const { service, run, find } = await start();
    const old = await run();
    service.pass(72 * HOUR);
    const recent = await run();
    service.pass(2 * HOUR);
    const at = (await service.engine.getRun(old)).triggered_at;
    const inTokyo = new Date(Date.parse(at) + 9 * HOUR * 1000).toISOString().replace("Z", "+09:00");
    for (const since of ["2h", "1d12h", "0.5d"]) expect(await find({ since })).toEqual([recent]);
    expect([await find({ since: "119m" }), await find({ since: "999999w" })]).toEqual([[], [recent, old]]);
    for (const time of [at, at.slice(0, 10), inTokyo, new Date(at)])
      expect(await find({ since: time, until: time })).toEqual([old]);
    expect(await find({ until: "1d", cursor: recent })).toEqual([old]);

    const refusals = [
      [{ since: "7" }, "a span such as"],
      [{ until: "2027-02-30" }, '"until" cannot be'],
      [{ since: "2027-01-31T25:00Z" }, "cannot be"],
      [{ since: "2027-01-31T22:00 01:00" }, "%2B"],
      [{ since: "2027-01-31 22:00" }, "no time zone"],
      [{ since: "1h", until: "2h" }, "Swap them"],
      [{ label: ["cart"] }, "service=checkout"],
      [{ q: "x".repeat(501) }, "500 characters"],
    ];
    for (const [filter, message] of refusals)
      await expect(find(filter)).rejects.toMatchObject({
        code: "bad_event",
        message: expect.stringContaining(message),
      });
  });

  test("finds a child, and nothing that retention has deleted", async () => {
    const { service, run, find } = await start();
    await service.engine.run("parent", { summary: "Down", labels: { service: "cart" } });
    expect(await find({ label: ["service=cart"], q: "down" })).toHaveLength(2);
    await service.engine.prune(new Date(8e12));
    // SQLite gives these the numbers of the deleted runs.
    await Promise.all([run(), run()]);
    expect([await find({ label: ["service=cart"] }), await find({ q: "down" })]).toEqual([[], []]);
  });

  test("gives what a plain filter of all runs would, however it is paged", async () => {
    const { journal } = await (await createDatabase()).open();
    // More than two strides of an index, with many ties in time and a clock that goes back.
    const runs = Array.from({ length: 4500 }, (_, n) => ({
      id: `run-${n}`,
      pipeline_name: n % 10 === 3 ? "rare" : "main",
      source: "test",
      stage: "production",
      team: n < 2500 ? "old" : "new",
      turn: null,
      parent_run_id: null,
      rerun_of: null,
      origin: null,
      ancestors: [],
      definition_hash: "hash",
      triggered_at: new Date(Math.floor(n / 700) * 1000 + (n % 97 === 0 ? 0 : 3000)).toISOString(),
      normalised_context: { summary: `no. ${n % 501}.`, labels: { env: n % 50 ? "prod" : "dev", odd: String(n % 2) } },
    }));
    await Promise.all(runs.map((run) => journal.create({ run, definition: "{}", claim: true }, 0)));
    const all = runs.toReversed().toSorted((a, b) => b.triggered_at.localeCompare(a.triggered_at));
    const time = fc.constantFrom(...new Set(runs.map(({ triggered_at }) => triggered_at)));
    const filters = fc.record(
      {
        pipeline: fc.constantFrom("main", "rare"),
        team: fc.constantFrom("old", "new"),
        status: fc.constant("running"),
        labels: fc.subarray([
          ["env", "prod"],
          ["odd", "1"],
        ]),
        q: fc.constantFrom("no. 7.", "no. 1", "no."),
        since: time,
        until: time,
        offset: fc.constantFrom(1, 7, 2001, 4100),
        cursor: fc.nat(4499).map((n) => `run-${n}`),
      },
      { requiredKeys: [] },
    );
    const sparse = fc.tuple(filters, fc.subarray(["since", "until", "cursor", "offset"], { minLength: 2 }));
    let found = 0;
    const agrees = async ([whole, dropped]) => {
      const filter = Object.fromEntries(Object.entries(whole).filter(([key]) => !dropped.includes(key)));
      const { pipeline, team, labels = [], q = "", since = "", until = "~", offset = 0, cursor } = filter;
      const expected = all
        .slice(all.findIndex(({ id }) => id === cursor) + 1)
        .filter((run) => run.pipeline_name === (pipeline ?? run.pipeline_name) && run.team === (team ?? run.team))
        .filter(({ triggered_at }) => triggered_at >= since && triggered_at <= until)
        .filter(
          ({ normalised_context: event }) =>
            event.summary.includes(q) && labels.every(([key, value]) => event.labels[key] === value),
        )
        .slice(offset, offset + 60);
      const given = await journal.listRuns({ ...filter, limit: 60 });
      expect(given.map(({ id }) => id)).toEqual(expected.map(({ id }) => id));
      found += given.length;
    };
    try {
      await fc.assert(fc.asyncProperty(sparse, agrees), { seed: 17, numRuns: 80 });
      for (const filter of [{ q: "no." }, { status: "running", labels: [["env", "prod"]], q: "no." }]) {
        const wanted = all.filter((run) => !filter.labels || run.normalised_context.labels.env === "prod");
        const ids = async (more) => (await journal.listRuns({ ...filter, ...more })).map(({ id }) => id);
        expect(await ids({ limit: -1 })).toEqual(wanted.map(({ id }) => id));
        expect(await ids({ limit: 1, offset: 4100 })).toEqual([wanted[4100].id]);
      }
      expect(found).toBeGreaterThan(500);
    } finally {
      await journal.close();
    }
  });
});
