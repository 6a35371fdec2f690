import type { ToolOutput, Workspace } from "@stepgate/environments";
import { z } from "zod";
import { SPAWN_TOOL } from "../agents/agent-file.js";
import { type AgentTool, type ToolDescription, toolIn } from "./agent-tool.js";

export const SUBAGENT_INSTRUCTIONS =
  "# Your part\n\nYou are a subagent. Do the one task that you are given. Your last message is all that the agent who started you will see, so put your findings in it.";

const schema = z.strictObject({
  task: z.string().trim().min(1).describe("All that the subagent needs to know. It sees none of this conversation."),
});
const { $schema: _, ...jsonSchema } = z.toJSONSchema(schema);

const DESCRIPTION: ToolDescription = {
  name: SPAWN_TOOL,
  description:
    "Hands a self-contained task to a subagent, and waits for its report. It has your tools and your files. Use it to keep long searches out of this conversation.",
  jsonSchema,
};

/** The subagent works between the two halves of the call, so `run` only puts its `report` through the hooks. */
export function spawnTool(workspace: Workspace, report: ToolOutput = { text: "" }): AgentTool {
  return toolIn(workspace, DESCRIPTION, { run: async () => report });
}

/** The task, or the result of a call that has none. */
export function readTask(input: unknown): string | ToolOutput {
  const { data, error } = schema.safeParse(input);
  return (
    data?.task ?? {
      text: `The input of ${SPAWN_TOOL} is not valid.\n${error && z.prettifyError(error)}`,
      isError: true,
    }
  );
}
