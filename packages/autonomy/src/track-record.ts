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
  /** The incidents whose latest answer was a rejection, the latest first. */
  readonly rejected: readonly string[];
};

const MOST_VERSIONS = 16;
const MOST_INCIDENTS = 200;

/** Gives an empty one for undefined. One from a later release is refused, since its meaning is unknown. */
export function readTrackRecord(stored: unknown): TrackRecord {
  if (stored === undefined)
    return { kind: "autonomy", format: 1, withdrawals: 0, last_withdrawal: null, versions: [], rejected: [] };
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

export function withLatestAnswer(record: TrackRecord, incident: string, isRejected: boolean): TrackRecord {
  const others = record.rejected.filter((other) => other !== incident);
  return { ...record, rejected: isRejected ? [incident, ...others].slice(0, MOST_INCIDENTS) : others };
}

/** Drops the evidence of every version, so that going back to an older prompt is no way round it. */
export function withdraw(record: TrackRecord, withdrawal: Withdrawal): TrackRecord {
  return { ...record, withdrawals: record.withdrawals + 1, last_withdrawal: withdrawal, versions: [] };
}

function isSame(one: Version, other: Version): boolean {
  return one.written === other.written && one.answered === other.answered;
}
