export { writeCaseFromRun } from "./from-run.js";
export type { CaseResult, Failure, FileResult, TestOptions } from "./results.js";
export { runPipelineTests } from "./run-tests.js";
