import fc from "fast-check";
import { expect, test } from "vitest";
import { BACKENDS } from "../backends.js";
import { anyCase } from "./cases.js";
import { play } from "./play.js";
import { findBreaches } from "./rules.js";

// For a long search: GENERATED_CASES=50000 GENERATED_SEED=7 npx vitest run generated -t SQLite
const { GENERATED_CASES, GENERATED_SEED = 1 } = process.env;
const CASES = { SQLite: 250, PostgreSQL: 40 };

test.each(BACKENDS)(
  "on $name, random pipelines keep the promises under random schedules",
  { timeout: GENERATED_CASES ? 0 : 300_000 },
  async ({ name, createDatabase }) => {
    const database = await createDatabase();
    const seen = {};
    let count = 0;
    const holds = fc.asyncProperty(anyCase, async (generated) => {
      const played = await play(generated, database);
      const happened = [
        ...played.ledger.map(({ what }) => what),
        ...played.runs.flatMap(({ status, cleanup }) => (cleanup ? [status, `${status} with cleanup`] : status)),
        ...played.runs.flatMap(({ steps }) => steps.flatMap(({ error_code }) => error_code ?? [])),
      ];
      for (const what of happened) seen[what] = (seen[what] ?? 0) + 1;
      expect(findBreaches(played)).toEqual([]);
      if (++count % 1000 === 0) console.info(`${count} cases in ${Math.round(process.uptime())} s`);
    });
    await fc.assert(holds, {
      seed: Number(GENERATED_SEED),
      timeout: 60_000,
      numRuns: Number(GENERATED_CASES ?? CASES[name]),
    });
    console.info(`${name}: ${JSON.stringify(seen)}`);
    // Cases in which nothing happens would keep every promise.
    const wanted = ["began", "finished", "asked", "approve", "reject", "completed", "escalated", "failed", "cancelled"];
    expect(Object.keys(seen)).toEqual(expect.arrayContaining([...wanted, "paused", "guard", "cancelled with cleanup"]));
  },
);
