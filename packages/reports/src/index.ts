export { getAutonomy } from "./autonomy/get-autonomy.js";
export type { ApprovalAutonomy, AutonomyEvidence, AutonomyReport, AutonomyRevocation } from "./autonomy/report.js";
export { type RevokeAutonomyOptions, revokeAutonomy } from "./autonomy/revoke-autonomy.js";
export { type CalibrationGroup, type CalibrationReport, getCalibration } from "./calibration/get-calibration.js";
export type { Figures } from "./insights/figures.js";
export { getInsights, type Insights, type InsightsFilter } from "./insights/get-insights.js";
export { getReadiness } from "./readiness/get-readiness.js";
export type { Readiness, StepReadiness, TierReadiness } from "./readiness/report.js";
