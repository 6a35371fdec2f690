import { countAnswer, openCase, readTrackRecord, withdraw } from "@stepgate/autonomy";
import fc from "fast-check";
import { expect, test } from "vitest";
import { approvalOf, drawFrom, executorsWith, LAX, restart, seeded, step, withoutTimes } from "../autonomy/parts.js";
import { BACKENDS } from "../backends.js";
import { Host } from "./host.js";

// For a long search: GENERATED_CASES=2000 GENERATED_SEED=7 npx vitest run generated/autonomy -t SQLite
const { GENERATED_CASES, GENERATED_SEED = 1 } = process.env;
const HISTORIES = { SQLite: 12, PostgreSQL: 2 };
const AUTONOMY = { ...LAX, audit: 0.3 };

const sometimes = (arbitrary, weight = 6) => fc.oneof({ weight, arbitrary: fc.constant(undefined) }, arbitrary);
const anyCase = fc.record({
  trust: fc.constantFrom(0.95, 0.95, 0.95, 1, 0.9499, 0.6, 0.2),
  vetoes: sometimes(fc.constantFrom("look", "branch", "diagnose")),
  person: sometimes(fc.constantFrom("reject", "ignore")),
  crashAfterWrites: sometimes(fc.nat(22), 2),
  afterwards: sometimes(fc.constantFrom("switch", "switch", "switch", "rerun", "rerun", "mark", "revoke")),
});

/** One approval's history, with what the test itself knows of it. */
class World {
  time = { now: Date.now() };
  isAllowed = true;
  /** As the pure functions have it, from one draw and at most one answer for each case. */
  record = readTrackRecord(undefined);
  /** Those since the last withdrawal. */
  answers = [];

  constructor(database, name) {
    const group = {
      parallel: {
        name: "group",
        join: "any_must_pass",
        on_low_confidence: "proceed",
        steps: [step("branch"), step("other")],
      },
    };
    const approve = { timeout_seconds: 10, retry: { attempts: 2, delay_seconds: 0 } };
    Object.assign(this, { database, name });
    this.pipeline = restart({ name, autonomy: AUTONOMY, before: [step("look"), group], approve });
  }

  async boot() {
    await this.host?.stop();
    this.host = new Host(this.time);
    await this.host.start(await this.database.open(), {
      executors: executorsWith(this.isAllowed),
      pipelines: [this.pipeline],
    });
  }

  /** Gives the run once it has ended, through any crash. */
  async seeThrough(id, person = "approve") {
    for (;;) {
      await this.host.rest();
      if (this.host.isDead) await this.boot();
      else {
        const run = await this.host.engine.getRun(id);
        if (run.completed_at) return run;
        const [wait] = await this.host.engine.listWaits({ run_id: id });
        if (person === "ignore" || !wait) this.time.now += 11_000;
        else await this.host.ask((engine) => engine.signal(wait.token, { value: { decision: person }, via: "test" }));
      }
    }
  }

  async play({ trust, vetoes, person, crashAfterWrites, afterwards }, index) {
    const at = new Date(this.time.now).toISOString();
    const { id } = await this.host.engine.start(this.name, {
      summary: `Case ${index}`,
      data: { trust, ...(vetoes && { vetoes }) },
    });
    this.host.crashAfter(crashAfterWrites ?? Number.POSITIVE_INFINITY);
    const run = await this.seeThrough(id, person);
    this.host.crashAfter(Number.POSITIVE_INFINITY);
    const [{ entry }, ...more] = await this.host.backend.journal.ledgers.listEntries(id);
    const isAlone = approvalOf(run).parsed_output.decided_by === "autonomy";
    expect(more).toEqual([]);
    if (isAlone) {
      expect({ isAllowed: this.isAllowed, vetoes, status: run.status }).toEqual({
        isAllowed: true,
        status: "completed",
      });
      expect(trust).toBeGreaterThanOrEqual(lowestEarned(this.answers, this.record.withdrawals));
      expect(entry.draw).toBeGreaterThanOrEqual(AUTONOMY.audit);
    } else expect(run.status).toBe({ reject: "escalated", ignore: "failed" }[person] ?? "completed");

    const { opened, record } = openCase(
      this.record,
      { ...entry, allowed: this.isAllowed, trust: vetoes ? null : trust },
      at,
    );
    this.record = record;
    if (!isAlone && person !== "ignore") {
      if (opened.counts) this.answers.push({ trust, isRejected: person === "reject" });
      this.#take(countAnswer(record, opened, { isRejected: person === "reject", at, run_id: id }).record);
    }
    await this.#do(afterwards, run, opened);
    const [ledger] = await this.host.engine.listLedgers(this.name);
    const comparable = ({ last_withdrawal: _, ...rest }) => withoutTimes(rest);
    expect(comparable(ledger.value)).toEqual(comparable(this.record));
    return [opened.route, isAlone && "alone", isAlone && crashAfterWrites !== undefined && "alone through a crash"];
  }

  async #do(what, run, opened) {
    const { engine } = this.host;
    if (what === "switch") {
      this.isAllowed = !this.isAllowed;
      await this.boot();
    } else if (what === "rerun") {
      const again = await this.seeThrough((await engine.rerun(run.id, "approve")).id);
      expect(approvalOf(again).parsed_output.decided_by).toBe("anonymous");
      this.record = {
        ...this.record,
        held: this.record.held.filter((key) => key !== opened.incident && key !== opened.question),
      };
    } else if (what === "mark") {
      await engine.giveFeedback(run.id, { outcome: "incorrect" });
      if (opened.route === "autonomy") this.#take(withdraw(this.record, {}));
    } else if (what === "revoke" && this.record.versions.length > 0) {
      const name = { pipeline: this.name, step: "approve", executor: "human" };
      await engine.changeLedger(name, (value) => ({ value: withdraw(value, null) }));
      this.#take(withdraw(this.record, {}));
    }
  }

  #take(record) {
    if (record.withdrawals > this.record.withdrawals) this.answers = [];
    this.record = record;
  }
}

/** The documented test, written out again: the lowest threshold whose evidence has ever reached the bar. */
function lowestEarned(answers, withdrawals) {
  const { max_error: a, certainty } = AUTONOMY;
  const bar = (10 * (withdrawals + 1) * (withdrawals + 2)) / (1 - certainty);
  const hasReached = (threshold) => {
    let [n, k] = [0, 0];
    return answers.some(({ trust, isRejected }) => {
      if (trust >= threshold) [n, k] = [n + 1, k + Number(isRejected)];
      const ratios = [0, 0.2, 0.4, 0.6, 0.8].map((share) => share ** k * ((1 - share * a) / (1 - a)) ** (n - k));
      return ratios.reduce((sum, ratio) => sum + ratio) / 5 >= bar;
    });
  };
  const seen = [0.6, 0.9, 0.95, 0.99].filter((low, at, all) =>
    answers.some(({ trust }) => trust >= low && trust < (all[at + 1] ?? 2)),
  );
  return seen.find(hasReached) ?? Number.POSITIVE_INFINITY;
}

test.each(BACKENDS)(
  "on $name, nothing is approved by itself without the switch, after a veto or below the earned threshold, and nothing counts twice",
  { timeout: GENERATED_CASES ? 0 : 300_000 },
  async ({ name, createDatabase }) => {
    const database = await createDatabase();
    const seen = {};
    let count = 0;
    const holds = fc.asyncProperty(fc.array(anyCase, { maxLength: 50, size: "max" }), fc.nat(), async (cases, seed) => {
      random = seeded(seed);
      const world = new World(database, `p${count++}`);
      await world.boot();
      try {
        for (const [index, generated] of [...Array(7).fill({ trust: 0.95 }), ...cases].entries())
          for (const what of await world.play(generated, index)) if (what) seen[what] = (seen[what] ?? 0) + 1;
      } finally {
        await world.host.stop();
      }
    });
    let random;
    drawFrom(() => random());
    await fc.assert(holds, { seed: Number(GENERATED_SEED), numRuns: Number(GENERATED_CASES ?? HISTORIES[name]) });
    console.info(`${name}: ${JSON.stringify(seen)}`);
    // Histories in which nothing is earned would keep every promise.
    const wanted = ["alone", "alone through a crash", "audit", "below_threshold", "excluded"];
    expect(Object.keys(seen)).toEqual(
      expect.arrayContaining(name === "SQLite" ? [...wanted, "not_allowed"] : ["alone"]),
    );
  },
);
