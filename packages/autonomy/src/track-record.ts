import type { Evidence, Version } from "./evidence.js";

export type Withdrawal = {
  readonly at: string;
  readonly cause: "audits" | "feedback" | "revoked";
  /** A sentence. */
  readonly reason: string;
  readonly by: string | null;
  readonly run_id: string | null;
};

/** All that one approval has learnt. It is stored as JSON, and does not grow with the number of answers. */
export type TrackRecord = {
  readonly kind: "autonomy";
  readonly format: 1;
  readonly withdrawals: number;
  readonly last_withdrawal: Withdrawal | null;
  /** The most recently used first. */
  readonly versions: readonly Evidence[];
  /** The incidents and the questions that go to people until one is approved, the latest first. */
  readonly held: readonly string[];
};

const MOST_VERSIONS = 16;
const MOST_HELD = 400;

/** Gives an empty one for undefined. One from a later release is refused, since its meaning is unknown. */
export function readTrackRecord(stored: unknown): TrackRecord {
  if (stored === undefined)
    return { kind: "autonomy", format: 1, withdrawals: 0, last_withdrawal: null, versions: [], held: [] };
  if (Object(stored).format === 1) return stored as TrackRecord;
  throw new Error("This approval's evidence was stored by a newer Stepgate. Upgrade Stepgate.");
}

export function evidenceFor({ versions }: TrackRecord, version: Version): Evidence | undefined {
  return versions.find((evidence) => isSame(evidence.version, version));
}

export function withEvidence(record: TrackRecord, evidence: Evidence): TrackRecord {
  if (record.versions[0] === evidence) return record;
  const others = record.versions.filter(({ version }) => !isSame(version, evidence.version));
  return { ...record, versions: [evidence, ...others].slice(0, MOST_VERSIONS) };
}

/** As `withEvidence`, for a late answer, which does not make its version the latest in use. */
export function replaceEvidence(record: TrackRecord, before: Evidence, after: Evidence): TrackRecord {
  return { ...record, versions: record.versions.map((evidence) => (evidence === before ? after : evidence)) };
}

export function withHeld(
  record: TrackRecord,
  given: readonly (string | null | undefined)[],
  isHeld: boolean,
): TrackRecord {
  const keys = given.filter((key) => typeof key === "string");
  if (keys.length === 0) return record;
  const others = record.held.filter((other) => !keys.includes(other));
  return { ...record, held: isHeld ? [...keys, ...others].slice(0, MOST_HELD) : others };
}

/** Drops the evidence of every version, so that going back to an older prompt is no way round it. */
export function withdraw(record: TrackRecord, withdrawal: Withdrawal): TrackRecord {
  return { ...record, withdrawals: record.withdrawals + 1, last_withdrawal: withdrawal, versions: [] };
}

function isSame(one: Version, other: Version): boolean {
  return one.written === other.written && one.answered === other.answered;
}
