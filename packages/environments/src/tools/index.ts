import { applyPatchTool } from "./apply-patch.js";
import { commandTools } from "./command-tools.js";
import { globTool } from "./glob.js";
import { grepTool } from "./grep.js";
import { readFileTool } from "./read-file.js";
import type { Tool } from "./tool.js";

export const TOOLS: readonly Tool[] = [readFileTool, applyPatchTool, globTool, grepTool, ...commandTools];

export const TOOL_NAMES: readonly string[] = TOOLS.map(({ name }) => name);
