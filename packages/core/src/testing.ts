export { checkConformance } from "./testing/check-conformance.js";
export type { ConformanceSubject } from "./testing/subject.js";
