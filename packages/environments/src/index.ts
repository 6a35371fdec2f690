export { type CatalogOptions, EnvironmentCatalog } from "./catalog/catalog.js";
export type { CatalogSections, PathMapping } from "./catalog/config.js";
export type {
  ByteRange,
  CommandRequest,
  DirectoryEntry,
  Environment,
  EnvironmentDefinition,
  EnvironmentKind,
  FileStat,
  FileType,
  RunningCommand,
} from "./contract.js";
export type { Hook, HookDecision, HookEvent, ToolInput } from "./hooks/hook.js";
export { TOOL_NAMES } from "./tools/index.js";
export type { ToolOutput } from "./tools/tool.js";
export type { Checkpoint } from "./workspace/checkpoint.js";
export type { ToolResult } from "./workspace/hooked-call.js";
export type { LocationChange, WorkLocation } from "./workspace/place.js";
export type { ToolSpec } from "./workspace/tool-specs.js";
export {
  type CallOptions,
  type CheckedCall,
  type ExternalTool,
  type SpawnOptions,
  Workspace,
  type WorkspaceOptions,
} from "./workspace/workspace.js";
