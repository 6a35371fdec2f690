/** `ignore` is the author asking that a broken reviewer not hold the step back. */
export type OnError = "fail" | "ignore";

export interface VerifierSignal {
  readonly mode: "critic" | "independent";
  readonly strategy: "minimum" | "veto";
  readonly veto_floor: number;
  readonly on_error: OnError;
  /** Null if the verifier broke. */
  readonly confidence: number | null;
  /** Its summary, or why it broke. */
  readonly detail: string;
  readonly agent?: string | null;
  readonly model?: string | null;
}

export interface GroundingSignal {
  readonly enforce: boolean;
  readonly on_error: OnError;
  /** The share of claims that the trace supports. Null if the judge broke, or had no trace to read. */
  readonly score: number | null;
  readonly detail: string;
  readonly claims?: readonly { readonly claim: string; readonly supported: boolean; readonly evidence: string }[];
}

export interface CalibrationSignal {
  readonly enforce: boolean;
  readonly on_uncalibrated: "proceed" | "escalate";
  readonly n_min: number;
  /** How many labelled executions had about this confidence, and their mean label. */
  readonly count: number;
  readonly accuracy: number | null;
}

export interface CheckSignal {
  readonly name: string;
  readonly type: string;
  readonly passed: boolean;
  readonly detail: string;
}

export interface TrustSignals {
  /** What the step said of itself. */
  readonly confidence: number;
  readonly veto?: string;
  readonly verifier?: VerifierSignal;
  readonly calibration?: CalibrationSignal;
  readonly grounding?: GroundingSignal;
  readonly checks?: readonly CheckSignal[];
}

/** The signals and what follows from them. It is stored with the step. */
export interface TrustReport extends TrustSignals {
  /** The confidence after a veto and the verifier. */
  readonly effective: number;
  /** After every signal. */
  readonly trust: number;
  /** Null for a branch with no gate of its own. */
  readonly threshold: number | null;
  readonly passed: boolean;
}

export function effectiveConfidence({ confidence, veto, verifier }: TrustSignals): number {
  if (veto !== undefined) return 0;
  if (!verifier) return confidence;
  if (verifier.confidence === null) return verifier.on_error === "ignore" ? confidence : 0;
  const counts = verifier.strategy === "minimum" || verifier.confidence < verifier.veto_floor;
  return counts ? Math.min(confidence, verifier.confidence) : confidence;
}

/** Each signal is a ceiling, so none can raise trust. A veto trips the gate even at a threshold of 0. */
export function decideVerdict(signals: TrustSignals, threshold: number | null): TrustReport {
  const effective = effectiveConfidence(signals);
  const checksCeiling = signals.checks?.some(({ passed }) => !passed) ? 0 : 1;
  const trust = Math.min(
    effective,
    calibrationCeiling(signals.calibration),
    groundingCeiling(signals.grounding),
    checksCeiling,
  );
  const passed = threshold === null || (signals.veto === undefined && trust >= threshold);
  return Object.assign({ effective, trust, threshold, passed }, signals);
}

export function calibrationCeiling(signal: CalibrationSignal | undefined): number {
  if (!signal?.enforce) return 1;
  if (signal.accuracy !== null && signal.count >= signal.n_min) return signal.accuracy;
  return signal.on_uncalibrated === "escalate" ? 0 : 1;
}

export function groundingCeiling(signal: GroundingSignal | undefined): number {
  if (!signal?.enforce) return 1;
  return signal.score ?? (signal.on_error === "ignore" ? 1 : 0);
}
