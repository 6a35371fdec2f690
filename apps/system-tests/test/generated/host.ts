import { setImmediate as nextTurn } from "node:timers/promises";
import { createEngine } from "@stepgate/engine";

const READS = /^(get|list|read|find|due|workload|runStates|treeStates|awaitsOutside)/;
/** The engine defers work only to the next turn of the event loop, so this many with no journal call mean rest. */
const QUIET_TURNS = 4;

/** One process: a real engine on a real journal, with a clock that the test moves and a way to die between writes. */
export class Host {
  isDead = false;
  #writesLeft = Number.POSITIVE_INFINITY;
  #calls = 0;
  #pending = new Set();
  #timers = new Set();
  #onDeath;
  #died = new Promise((resolve) => {
    this.#onDeath = resolve;
  });

  constructor(time) {
    this.time = time;
  }

  async start(backend, options) {
    this.backend = backend;
    const journal = this.#watched(backend.journal);
    const clock = {
      now: () => this.time.now,
      at: (at, callback) => {
        const timer = { at, callback };
        this.#timers.add(timer);
        return () => this.#timers.delete(timer);
      },
    };
    this.engine = await createEngine({ ...options, clock, backend: { ...backend, journal, pollMs: undefined } });
  }

  crashAfter(writes) {
    this.#writesLeft = writes;
  }

  /** Gives undefined if the process dies first. */
  ask(request) {
    return Promise.race([request(this.engine), this.#died]);
  }

  fireTimers() {
    const due = [...this.#timers].filter(({ at }) => at <= this.time.now).sort((a, b) => a.at - b.at);
    for (const timer of due) if (this.#timers.delete(timer) && !this.isDead) timer.callback();
    return due.length > 0;
  }

  async rest() {
    for (let [quiet, turns] = [0, 0]; quiet < QUIET_TURNS; turns++) {
      if (turns > 20_000) throw new Error("The engine never comes to rest.");
      const before = this.#calls;
      await Promise.allSettled(this.#pending);
      await nextTurn();
      quiet = this.fireTimers() || this.#calls !== before || this.#pending.size > 0 ? 0 : quiet + 1;
    }
  }

  async stop() {
    this.#writesLeft = Number.POSITIVE_INFINITY;
    if (!this.isDead) return this.engine.close({ graceSeconds: 0 });
    await this.#died;
    await this.backend.dispatcher.close();
    await this.backend.journal.close();
  }

  #watched(real) {
    const get = (_, name) => (name === "ledgers" ? this.#watched(real.ledgers) : this.#method(real, name));
    return new Proxy({}, { get: (_, name) => (name === "then" ? undefined : get(_, name)) });
  }

  #method(real, name) {
    return (...args) => {
      if (!READS.test(name) && this.#writesLeft-- === 0) {
        this.isDead = true;
        void Promise.allSettled(this.#pending).then(() => setImmediate(this.#onDeath));
      }
      if (this.isDead) return new Promise(() => {});
      const call = real[name](...args);
      const forget = () => this.#pending.delete(call);
      this.#calls += 1;
      this.#pending.add(call);
      call.then(forget, forget);
      return call;
    };
  }
}
