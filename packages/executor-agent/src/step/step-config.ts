import { agentStepSchema } from "@stepgate/agent-socket";
import { z } from "zod";
import { environmentsSchema } from "../agents/agent-file.js";
import { misplaced } from "../approval/misplaced.js";
import { modelSchema } from "../models/model-name.js";

export const SANDBOX = "stepgate";

export const stepSchema = z.object({
  agent: z.string().min(1).optional().describe("An agent in agents_dir. Not a template. Default: the agent default."),
  model: modelSchema.optional().describe("Replaces the agent's model for this step, as provider/model."),
  ...agentStepSchema.pick({ thinking_level: true, timeout_seconds: true, trace_max_chars: true }).shape,
  environment: z.string().min(1).optional().describe("Where tools run unless the model picks another. Not a template."),
  working_directory: z.string().min(1).optional().describe("A template for a folder inside that environment's own."),
  environments: environmentsSchema.optional().describe("Those of the agent's environments that this step may use."),
  tool_approval: misplaced("tool_approval"),
  tools: misplaced("tools"),
});

export type AgentStep = z.infer<typeof stepSchema>;
