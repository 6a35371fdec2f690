const WRITES = [
  "create",
  "claim",
  "record",
  "begin",
  "refresh",
  "cancel",
  "resume",
  "settle",
  "announce",
  "takeWaitNotices",
  "finishWaitNotice",
  "replacePause",
  "freeHeldRuns",
  "addToInbox",
];

const SILENT_ROWS = { [Symbol.asyncIterator]: () => ({ next: () => new Promise(() => {}) }) };

/** A journal that takes so many writes. From the next one on it never answers again, as if the process had died. */
export function dyingJournal(journal, allowed) {
  const inFlight = [];
  let left = allowed;
  let die;
  const died = new Promise((resolve) => {
    die = resolve;
  });
  const call =
    (real, name) =>
    (...args) => {
      if (WRITES.includes(name) && left-- === 0) die(Promise.allSettled(inFlight));
      if (left < 0) return name === "readInbox" ? SILENT_ROWS : new Promise(() => {});
      inFlight.push(real[name](...args));
      return inFlight.at(-1);
    };
  const member = (real, name) => (name === "ledgers" ? watched(real.ledgers) : call(real, name));
  const watched = (real) => new Proxy({}, { get: (_, name) => (name === "then" ? undefined : member(real, name)) });
  return { journal: watched(journal), died };
}

/** How many writes lie between two crash points. The backends share their rules, so the slower one is sampled. */
export function strideOn(backend, sampled) {
  return backend === "SQLite" || process.env.EVERY_CRASH_POINT ? 1 : sampled;
}
