import { countAnswer, DEFAULT_TERMS, deadlineOf, openCase, progressOf, readTrackRecord } from "../src/index.js";

export const AT = "2030-01-01T00:00:00.000Z";
export const VERSION = { written: "w1", answered: "a1", label: "model" };
/** Under these, 33 approvals in a row earn a threshold. */
export const TERMS = { ...DEFAULT_TERMS, max_error: 0.2 };
export const AUDITED = { draw: 0 };
export const REVOKED = { at: AT, cause: "revoked", reason: "Not now.", by: "ana", run_id: null };

/** An approval and its record. By default a case has the trust 0.9, and the audit does not draw it. */
export class Approval {
  record = readTrackRecord(undefined);

  constructor(readonly terms = TERMS) {}

  get evidence() {
    return this.record.versions[0];
  }

  get threshold() {
    return this.evidence?.earned?.threshold;
  }

  get progress() {
    return progressOf(this.evidence, this.terms, this.record.withdrawals);
  }

  open(given = {}) {
    const defaults = {
      terms: this.terms,
      allowed: true,
      version: VERSION,
      trust: 0.9,
      incident: null,
      draw: 0.5,
      deadline: deadlineOf(AT, 60),
    };
    const { record, opened } = openCase(this.record, { ...defaults, ...given }, AT);
    this.record = record;
    return opened;
  }

  answer(opened, isRejected) {
    const change = countAnswer(this.record, opened, { isRejected, at: AT, run_id: "run-1" });
    this.record = change.record;
    return change;
  }

  approve(times, given = {}) {
    for (let left = times; left > 0; left--) this.answer(this.open(given), false);
    return this;
  }

  reject(times, given = {}) {
    for (let left = times; left > 0; left--) this.answer(this.open(given), true);
    return this;
  }

  /** How many approvals it takes from here to earn a threshold. */
  approvalsUntilEarned(given = {}) {
    let count = 0;
    for (; this.threshold === undefined && count < 1000; count++) this.approve(1, given);
    return count;
  }
}

/** The generator of Park and Miller. */
export function seededRandom(seed) {
  let state = seed;
  return () => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
}
