import { ALARM_LEVEL, nextCusum } from "./cusum.js";
import { countsFrom, type Evidence, isUnder, noEvidence, type Version, withAnswer, withThreshold } from "./evidence.js";
import { withOpenCases } from "./open-cases.js";
import type { Counts } from "./sequential-test.js";
import { bandOf, type Terms } from "./terms.js";
import { evidenceFor, replaceEvidence, type TrackRecord, withdraw, withEvidence, withHeld } from "./track-record.js";

// The two things that happen to a case: it is decided who answers it, and a person's answer is counted.

export type NewCase = {
  readonly terms: Terms;
  /** Whether the operator allows autonomy. */
  readonly allowed: boolean;
  readonly version: Version;
  /** Null for a case that a person must answer whatever its trust, and that is no evidence. */
  readonly trust: number | null;
  /** What its event has in common with a later one about the same thing. */
  readonly incident: string | null;
  /** The incident together with what is asked. A yes to another question does not lift a no to this one. */
  readonly question?: string;
  /** Uniformly random, from 0 up to 1. */
  readonly draw: number;
  /** When it times out, from `deadlineOf`. */
  readonly deadline: string;
};

/** Why a case goes to a person, or `autonomy` if it does not. */
export type Route = "autonomy" | "excluded" | "not_earned" | "below_threshold" | "audit" | "held" | "not_allowed";

export type Case = NewCase & {
  readonly route: Route;
  /** Whether its answer is evidence. This is settled before anyone sees the case. */
  readonly counts: boolean;
  /** How many withdrawals came before it. After another, its answer is no longer new evidence. */
  readonly withdrawals: number;
  /** The threshold in force, with the answers at or above it. */
  readonly evidence: (Counts & { readonly threshold: number }) | null;
};

export interface Change {
  readonly record: TrackRecord;
  /** Set if a threshold was earned or lowered. */
  readonly earned?: NonNullable<Case["evidence"]>;
  readonly isWithdrawn?: boolean;
}

export function openCase(before: TrackRecord, given: NewCase, at: string): Change & { readonly opened: Case } {
  const { withdrawals } = before;
  const { terms, allowed, version, trust, incident, question, draw, deadline } = given;
  if (trust === null)
    return { record: before, opened: { ...given, route: "excluded", counts: false, withdrawals, evidence: null } };

  const stored = evidenceFor(before, version) ?? noEvidence(version, at);
  const evidence = withThreshold(stored, terms, withdrawals, at);
  const route = routeOf(before, evidence, { ...given, trust });
  // Once some cases skip people, only the drawn ones are a fair sample of all.
  const counts = !allowed || !evidence.earned || draw < terms.audit;
  const open = withOpenCases(evidence.open, { band: bandOf(trust), deadline, count: Number(counts) }, at);
  // Sending the event again must be no way round an audit that is open, or that nobody answered.
  const held = route === "audit" ? withHeld(before, [question], true) : before;
  const record = withEvidence(held, withRoute({ ...evidence, open }, route));
  const opened = {
    terms,
    allowed,
    version,
    trust,
    incident,
    question,
    draw,
    deadline,
    route,
    counts,
    withdrawals,
    evidence: inForce(evidence),
  };
  return { record, opened, earned: newlyEarned(stored, evidence) };
}

function routeOf({ held }: TrackRecord, { earned }: Evidence, given: NewCase & { trust: number }): Route {
  if (!earned) return "not_earned";
  if (!(given.trust >= earned.threshold)) return "below_threshold";
  if (given.draw < given.terms.audit) return "audit";
  if (held.some((key) => key === given.incident || key === given.question)) return "held";
  return given.allowed ? "autonomy" : "not_allowed";
}

function withRoute(evidence: Evidence, route: Route): Evidence {
  const { approved_alone, audits } = evidence;
  if (route === "autonomy") return { ...evidence, approved_alone: approved_alone + 1 };
  return route === "audit" ? { ...evidence, audits: { ...audits, drawn: audits.drawn + 1 } } : evidence;
}

export interface Answer {
  readonly isRejected: boolean;
  readonly at: string;
  readonly run_id: string | null;
}

export function countAnswer(before: TrackRecord, answered: Case, { isRejected, at, run_id }: Answer): Change {
  const { terms, version, trust, incident, route } = answered;
  const record = withHeld(before, [incident, answered.question], isRejected);
  const stored = evidenceFor(record, version);
  if (!stored || trust === null || !answered.counts || answered.withdrawals !== record.withdrawals) return { record };

  const { bands, below, earned, audits, would_have_approved } = stored;
  const cusum =
    earned && trust >= earned.threshold ? nextCusum(stored.cusum, isRejected, earned.max_error) : stored.cusum;
  if (cusum >= ALARM_LEVEL) {
    const reason = "People have lately rejected too many of the cases that were audited.";
    return { record: withdraw(record, { at, cause: "audits", reason, by: null, run_id }), isWithdrawn: true };
  }
  const band = bandOf(trust);
  const counted: Evidence = {
    ...stored,
    bands: bands.map((counts, index) => (index === band ? withAnswer(counts, isRejected) : counts)),
    below: band < 0 ? withAnswer(below, isRejected) : below,
    open: withOpenCases(stored.open, { band, deadline: answered.deadline, count: -1 }, at),
    cusum,
    audits: route === "audit" ? { drawn: audits.drawn, ...withAnswer(audits, isRejected) } : audits,
    would_have_approved: route === "not_allowed" ? withAnswer(would_have_approved, isRejected) : would_have_approved,
  };
  // A late answer to a case that was opened under other terms must not bring those back.
  const evidence = earned && !isUnder(earned, terms) ? counted : withThreshold(counted, terms, record.withdrawals, at);
  return { record: replaceEvidence(record, stored, evidence), earned: newlyEarned(stored, evidence) };
}

function inForce(evidence: Evidence): Case["evidence"] {
  const { earned } = evidence;
  return earned && { threshold: earned.threshold, ...countsFrom(evidence, bandOf(earned.threshold)) };
}

function newlyEarned(before: Evidence, after: Evidence): Change["earned"] {
  return (after.earned !== before.earned && inForce(after)) || undefined;
}
