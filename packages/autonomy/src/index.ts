export { type Case, type Change, countAnswer, type NewCase, openCase, type Route } from "./cases.js";
export { ALARM_LEVEL } from "./cusum.js";
export { type DecidedCase, readDecidedCase } from "./describe-case.js";
export { type Earned, type Evidence, noEvidence, type Version, withThreshold } from "./evidence.js";
export { WITHDRAWN_NOTIFICATION, withdrawalChange, writtenVersion } from "./ledger.js";
export { type Progress, progressOf, type ThresholdEvidence } from "./progress.js";
export type { Counts } from "./sequential-test.js";
export { DEFAULT_TERMS, type Terms } from "./terms.js";
export { readTrackRecord, type TrackRecord, type Withdrawal, withdraw } from "./track-record.js";
