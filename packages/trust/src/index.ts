export { binExecutions, binOf, bucketKey, type CalibrationBin, OUTCOME_LABELS, type Outcome } from "./calibration.js";
export { explainTrip, explainVerdict } from "./explain.js";
export { costOf, type Price } from "./pricing.js";
export {
  criticPrompt,
  cutTranscript,
  judgePrompt,
  readClaims,
  type TranscriptEntry,
  toTranscriptEntry,
} from "./review-prompts.js";
export {
  type CalibrationSignal,
  type CheckSignal,
  decideVerdict,
  effectiveConfidence,
  type GroundingSignal,
  type TrustReport,
  type TrustSignals,
  type VerifierSignal,
} from "./verdict.js";
