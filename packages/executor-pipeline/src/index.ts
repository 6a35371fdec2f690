export { type PipelineConfig, PipelineExecutor, PipelineExecutor as default } from "./pipeline-executor.js";
