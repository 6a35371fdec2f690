import { randomUUID } from "node:crypto";
import { BaseExecutor } from "@stepgate/core";
import { HumanExecutor } from "@stepgate/executor-human";
import { PipelineExecutor } from "@stepgate/executor-pipeline";
import { WaitExecutor } from "@stepgate/executor-wait";
import { z } from "zod";
import { writePipelines } from "./cases.js";
import { Host } from "./host.js";

const SLOTS = 3;
const LIMIT = 1;
const UNFINISHED = ["queued", "running", "waiting", "interrupted"];
const HOG = {
  name: "hog",
  stage: "production",
  steps: [{ name: "hog", executor: "action", executor_config: { does: "hog" }, on_interrupted: "rerun" }],
};
const OUTPUTS = { doubt: { confidence: 0.1 }, stop: { proceed: false } };

/** A side effect, which it writes in the ledger. */
class Action extends BaseExecutor {
  name = "action";
  configSchema = z.object({ does: z.string() });

  constructor(world, host) {
    super();
    Object.assign(this, { world, host });
  }

  async execute({ executor_config: { does }, prompt_template }, { render, attempt, signal, idempotencyKey }) {
    const { world, host } = this;
    if (does === "hog") {
      if (world.isFull) await new Promise((resolve) => world.hogs.push(resolve));
      return { confidence: 1, summary: "" };
    }
    const tries = Number(/:try-(\d+)$/.exec(idempotencyKey)?.[1] ?? 1);
    const place = render(prompt_template).trim() + (tries > 1 ? `#try${tries}` : "");
    world.ledger.push({ what: "began", place, attempt, at: world.time.now });
    if (does === "slow")
      await new Promise((finish) => {
        world.slow.push({ finish, place, signal, host });
        signal.addEventListener("abort", () => setImmediate(finish));
      });
    if (does === "fail" || (does === "fail once" && attempt === 1)) throw new Error("It broke.");
    if (!signal.aborted && !host.isDead) world.ledger.push({ what: "finished", place, does, host, signal });
    return { confidence: 1, summary: does, try: tries, ...OUTPUTS[does] };
  }
}

class World {
  ledger = [];
  slow = [];
  hogs = [];
  errors = [];
  isFull = false;
  time = { now: Date.now() };
  freeze = { from: this.time.now + 4_000, to: this.time.now + 20_000 };
  /** Cases share a database, so each has a key of its own. */
  guards = {
    limit: { rate_limit: { key: randomUUID(), max: LIMIT, window_seconds: 1_000_000 } },
    freeze: {
      freezes: [{ from: new Date(this.freeze.from).toISOString(), to: new Date(this.freeze.to).toISOString() }],
    },
    approval: { requires_approval: true },
  };

  constructor(database, pipelines) {
    Object.assign(this, { database, pipelines });
  }

  /** While the server is down, people answer with the command, whose engine advances no run. */
  async boot(isUp) {
    const isShutdown = this.host && !this.host.isDead;
    await this.host?.stop();
    for (const { place, signal, host } of isShutdown ? this.slow : [])
      if (host === this.host && signal.reason?.code === "engine_stopped") this.ledger.push({ what: "cut off", place });
    const host = new Host(this.time);
    Object.assign(this, { host, isUp });
    const ignore = () => {};
    await host.start(await this.database.open(), {
      config: { concurrency: { max_runs: SLOTS }, guards: this.guards },
      runs: isUp ? "all" : "own",
      executors: [new Action(this, host), new HumanExecutor(), new PipelineExecutor(), new WaitExecutor()],
      pipelines: [...this.pipelines, HOG],
      logger: { debug: ignore, info: ignore, warn: ignore, error: (message) => this.errors.push(message) },
    });
    host.engine.subscribe(({ type, wait }) => {
      if (type === "wait" && wait.kind === "approval" && wait.status === "open")
        this.ledger.push({ what: "asked", place: wait.message });
    });
  }

  async rest() {
    await this.host.rest();
    while (this.host.isDead) {
      await this.boot(true);
      await this.host.rest();
    }
    // The process outlived these and no timeout overtook them, so they must have been stored.
    for (const entry of this.ledger) if (entry.host === this.host && !entry.signal.aborted) entry.isSafe = true;
  }

  async answer(decision, choose) {
    const waits = (await this.host.ask((engine) => engine.listWaits({ approvals: true }))) ?? [];
    for (const { token, message } of choose(waits.sort((a, b) => (stepsOf(a.message) < stepsOf(b.message) ? -1 : 1)))) {
      this.ledger.push({ what: `offered ${decision}`, place: message });
      const result = await this.host.ask((engine) => engine.signal(token, { value: { decision }, via: "test" }));
      if (result?.outcome === "settled") this.ledger.push({ what: decision, place: message });
    }
  }

  finishSlow(choose) {
    const live = this.slow.filter(({ signal, host }) => !signal.aborted && host === this.host);
    const chosen = choose(live);
    this.slow = live.filter((work) => !chosen.includes(work));
    for (const { finish } of chosen) finish();
  }

  async setSlots(isFull) {
    this.isFull = isFull;
    if (!isFull) for (const release of this.hogs.splice(0)) release();
    else if (this.isUp) for (let slot = 0; slot < SLOTS; slot++) await this.host.ask((engine) => engine.start("hog"));
  }

  async pause(what) {
    if (what === "lift") this.ledger.push({ what: "lifting" });
    const done = await this.host.ask(async (engine) => {
      if (what !== "lift") return engine.pause({ pipeline: what === "all" ? undefined : what, reason: "Incident" });
      await engine.unpause();
      await engine.unpause("p0");
    });
    if (done) this.ledger.push({ what: "paused" });
  }

  pass(seconds) {
    this.time.now += seconds * 1000;
    this.host.fireTimers();
  }

  async unfinished() {
    const lists = await Promise.all(UNFINISHED.map((status) => this.host.ask((engine) => engine.listRuns({ status }))));
    return lists.flatMap((runs) => runs ?? []);
  }

  async apply(event) {
    const [[kind, value]] = Object.entries(event);
    const one = (items) => (items.length > 0 ? [items[value % items.length]] : []);
    if (kind === "approve" || kind === "reject") await this.answer(kind, one);
    else if (kind === "seconds") this.pass(value);
    else if (kind === "finish") this.finishSlow(one);
    else if (kind === "slots") await this.setSlots(value === "full");
    else if (kind === "server") await this.boot(value === "up");
    else if (kind === "crashAfterWrites") this.host.crashAfter(value);
    else if (kind === "pause") await this.pause(value);
    else {
      const runs = (await this.unfinished()).filter(({ pipeline_name }) => pipeline_name !== "hog");
      for (const { id } of one(runs)) await this.host.ask((engine) => engine.cancel(id));
    }
  }

  /** Lets everything that is still open come to its end, if it can. */
  async windUp(lastWord) {
    if (!this.isUp) await this.boot(true);
    await this.setSlots(false);
    for (let idleRounds = 0; idleRounds < 12; ) {
      const before = this.ledger.length;
      await this.rest();
      if ((await this.host.ask((engine) => engine.listPauses()))?.length) await this.pause("lift");
      const open = await this.unfinished();
      if (open.length === 0 && !this.host.isDead) return;
      for (const { id, status, parent_run_id } of open) {
        if (status !== "interrupted" || parent_run_id !== null) continue;
        this.ledger.push({ what: "resumed" });
        await this.host.ask((engine) => engine.resume(id));
      }
      this.finishSlow((all) => all);
      if (lastWord === "approve") await this.answer("approve", (all) => all);
      await this.rest();
      if (this.ledger.length === before) this.pass(idleRounds === 0 ? 5 : 301);
      idleRounds = this.ledger.length === before ? idleRounds + 1 : 0;
    }
  }
}

const stepsOf = (place) => place.replace(/[\w-]{36}:/g, "");

/** Plays a case on the database, which it leaves with nothing unfinished. Gives what happened. */
export async function play({ main, schedule, twin, finally: lastWord }, database) {
  const { pipelines, nodes } = writePipelines(main);
  const world = new World(database, pipelines);
  await world.boot(true);
  try {
    const roots = [await world.host.engine.start("p0", { labels: { x: "a", y: "b" } })];
    if (twin) roots.push(await world.host.engine.start("p0", { labels: { x: "b", y: "a" } }));
    for (const event of schedule) {
      if (!event.hurried) await world.rest();
      await world.apply(event);
    }
    await world.windUp(lastWord);
    await world.rest();
    const { engine } = world.host;
    const runs = [];
    for (const queue = [...roots]; queue.length > 0; ) {
      const { id } = queue.shift();
      runs.push(await engine.getRun(id));
      queue.push(...(await engine.listRuns({ parent_run_id: id })).reverse());
    }
    const { ledger, errors, freeze } = world;
    return { ledger, errors, freeze, limit: LIMIT, nodes, runs, openWaits: await engine.listWaits() };
  } finally {
    world.host.crashAfter(Number.POSITIVE_INFINITY);
    for (const { id } of await world.unfinished()) await world.host.engine.cancel(id, "Over.", { force: true });
    await world.host.stop();
  }
}
