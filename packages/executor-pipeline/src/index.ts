export { PipelineExecutor, PipelineExecutor as default } from "./pipeline-executor.js";
