import { z } from "zod";
import { misplaced } from "./approval/misplaced.js";
import { modelSchema } from "./models/model-name.js";

export const SECTION = "executors.agent";

// A `${NAME}` that is unset passes here and throws when it is read, so that it breaks only what uses it.
const urlSchema = z
  .string()
  .regex(/^(https?:\/\/\S+|.*\$\{.*)$/i, "Write an address that starts with http:// or https://.");
const headersSchema = z.record(z.string(), z.string()).optional().describe("Further HTTP headers.");

const providerSchema = z
  .object({
    protocol: z
      .enum(["anthropic", "openai", "google", "openai_chat"])
      .describe("Anthropic's Messages, OpenAI's Responses, Google's Gemini API, or Chat Completions."),
    base_url: urlSchema
      .optional()
      .describe("The address up to and including /v1 or /v1beta. Default: the vendor's. openai_chat has none."),
    api_key: z.string().optional().describe("The key. A local model may need none."),
    headers: headersSchema,
    context_window: z
      .int()
      .min(1024)
      .optional()
      .describe("How many tokens its models can hold. With it, a long history is shortened to fit."),
    detect_dropped_input: z
      .boolean()
      .optional()
      .describe("Fail when the server's token count shows that it dropped part of a request. Default true."),
    max_retries: z.int().min(0).max(10).optional().describe("Further tries of a call that may work later. Default 2."),
    retry_delay_seconds: z.number().min(0).optional().describe("The first pause, which then doubles. Default 1."),
  })
  .refine(({ protocol, base_url }) => protocol !== "openai_chat" || base_url !== undefined, {
    path: ["protocol"],
    message: "An openai_chat provider needs base_url. Add one, such as http://127.0.0.1:11434/v1.",
  });

const mcpServerSchema = z
  .object({
    command: z.string().min(1).optional().describe("The program of a stdio server."),
    args: z.array(z.string()).optional().describe("Its arguments, passed literally."),
    env: z
      .record(z.string(), z.string())
      .optional()
      .describe("Its variables. It inherits none of the service's secrets."),
    environment: z.string().optional().describe("Where it starts. Default local."),
    cwd: z.string().optional().describe("Its directory. Default: the working directory there."),
    url: urlSchema.optional().describe("The address of a Streamable HTTP server, instead of command."),
    headers: headersSchema,
    tools: z.array(z.string()).optional().describe("The server's tools to offer. Default: all."),
    read_only_tools: z
      .array(z.string())
      .optional()
      .describe("The server's tools that change nothing, so that a call that was cut off may run again."),
    timeout_seconds: z
      .number()
      .positive()
      .max(86_400)
      .optional()
      .describe("For starting, and for each call. Default 120."),
  })
  .refine(({ command, url }) => (command === undefined) !== (url === undefined), {
    message: "An MCP server needs either command or url. Give exactly one.",
  });

export const settingsSchema = z.object({
  providers: z.record(z.string(), providerSchema).optional().describe("Model providers, by the name that models use."),
  default_model: modelSchema.optional().describe("For agents that name no model, as provider/model."),
  mcp_servers: z.record(z.string(), mcpServerSchema).optional().describe("MCP servers that agents may list, by name."),
  tool_approval: misplaced("tool_approval"),
});

export type AgentSettings = z.infer<typeof settingsSchema>;
export type ProviderSettings = z.infer<typeof providerSchema>;
export type McpServerSettings = z.infer<typeof mcpServerSchema>;

/** Undefined also for names such as `constructor`. */
export function entryOf<Value>(entries: Readonly<Record<string, Value>> | undefined, name: string): Value | undefined {
  return entries && Object.hasOwn(entries, name) ? entries[name] : undefined;
}
