export { getAutonomy } from "./autonomy/get-autonomy.js";
export type { ApprovalAutonomy, AutonomyEvidence, AutonomyReport, AutonomyRevocation } from "./autonomy/report.js";
export { type RevokeAutonomyOptions, revokeAutonomy } from "./autonomy/revoke-autonomy.js";
