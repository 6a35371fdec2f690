export { checkApprovalChannelConformance } from "./testing/channel/check-conformance.js";
export type { ApprovalChannelConformanceSubject } from "./testing/channel/subject.js";
export { checkConformance } from "./testing/executor/check-conformance.js";
export type { ConformanceSubject } from "./testing/executor/subject.js";
export { checkSourceConformance } from "./testing/source/check-conformance.js";
export type { SourceConformanceSubject } from "./testing/source/subject.js";
