import { DEFAULT_DATA_LIMITS } from "@stepgate/core/host";
import { DEFAULT_YAML_LIMITS } from "@stepgate/yaml-file";
import { z } from "zod";
import { authSchema } from "./auth-schema.js";
import { guardSchema } from "./guard-schema.js";

const MEGABYTE = 1024 * 1024;
const count = z.number().int().min(1);
const path = z.string().min(1);

/** Read-only at every depth. */
type Fixed<Value> = { readonly [Key in keyof Value]: Fixed<Exclude<Value[Key], undefined>> };
type Sections = Fixed<z.output<typeof settingsSchema>>;

/** Reading a value whose `${NAME}` is unset throws an error that names it. */
export interface Settings extends Omit<Sections, "limits"> {
  /** Undefined if the config was given as an object, or not at all. */
  readonly config_file: string | undefined;
  readonly config_directory: string;
  readonly limits: Limits;
}

export interface Limits extends Omit<Sections["limits"], "template_operations"> {
  readonly template_operations: number | undefined;
}

export const logLevel = z
  .enum(["debug", "info", "warn", "warning", "error", "critical"])
  .transform((level) => (level === "warning" ? "warn" : level === "critical" ? "error" : level));

/** The keys that every entry of `sources` has. The rest are its type's. */
export const sourceEntrySchema = z.looseObject({
  type: z.string().min(1),
  team: z.string().min(1).optional().describe("The team of its events"),
  allow_testing: z.boolean().default(false).describe("Let its events start pipelines that are in testing"),
});

const price = z.object({
  match: z.object({ provider: z.string().optional(), model: z.string().optional().describe("A prefix") }),
  input_per_mtok: z.number().min(0),
  output_per_mtok: z.number().min(0),
  cache_read_per_mtok: z.number().min(0).optional().describe("Default: input_per_mtok"),
  cache_write_per_mtok: z.number().min(0).optional().describe("Default: input_per_mtok"),
});

/** The keys that the engine and the server read. */
export const settingsSchema = z.object({
  pipeline_config_dir: path.default("./pipelines"),
  step_library_dir: path.default("./steps"),
  server: section({
    host: z.string().min(1).default("127.0.0.1"),
    port: z.number().int().min(0).max(65535).default(8000),
    public_url: z
      .url({ protocol: /^https?$/ })
      .optional()
      .describe("Where other systems reach the server, with any prefix. A callback's address starts with it"),
    allow_unauthenticated: z.boolean().default(false),
    shutdown_grace_seconds: z.number().min(0).default(10),
  }),
  database: section({
    url: z.string().min(1).default("sqlite:///./.stepgate/runs.db"),
    retention_days: z.number().positive().optional(),
    audit_retention_days: z.number().positive().optional().describe("Default: the audit log is kept for good"),
  }),
  conversations: section({
    directory: path.default("./.stepgate/conversations").describe("Where those of stepgate chat are stored"),
    serve: z.boolean().default(false).describe("Let admins hold conversations on the server, which gives them a shell"),
    idle_seconds: z.number().positive().default(1800).describe("After which the server closes one"),
  }),
  concurrency: section({ max_runs: count.default(50), max_queued: z.number().int().min(0).default(10_000) }),
  dedup: section({ enabled: z.boolean().default(true), window_seconds: z.number().min(0).default(300) }),
  auth: authSchema.prefault({}),
  security: section({
    public_env: z.array(z.string()).default([]).describe("Variables whose values are not masked"),
    allowed_env: z.array(z.string()).optional().describe("If set, the only variables that pipelines may use"),
  }),
  guards: z
    .record(z.string(), guardSchema)
    .default({})
    .describe("Limits on steps, by the name that steps list in guards"),
  replay: section({
    safe_agents: z
      .array(z.string().regex(/^[^:\s]+:\S/, 'Write the executor, a colon and the agent, as in "my-executor:triage".'))
      .default([])
      .describe("The agents that stepgate replay may call, each as executor:agent. Their tools are live"),
  }),
  logging: section({ level: logLevel.default("info"), format: z.enum(["text", "json"]).default("text") }),
  observability: section({
    otel: section({
      enabled: z.boolean().default(false),
      exporter: z.enum(["otlp", "console"]).default("otlp"),
      endpoint: z.string().optional(),
      service_name: z.string().default("stepgate"),
    }),
  }),
  calibration: section({ n_min: count.default(20), bin_width: z.number().positive().max(1).default(0.1) }),
  pricing: section({ models: z.array(price).default([]) }),
  limits: section({
    file_bytes: count.default(DEFAULT_YAML_LIMITS.file_bytes),
    nesting_depth: count.max(500).default(DEFAULT_DATA_LIMITS.nesting_depth),
    yaml_aliases: count.default(DEFAULT_YAML_LIMITS.yaml_aliases),
    body_bytes: count.default(4 * MEGABYTE),
    template_bytes: count.default(4 * MEGABYTE),
    template_operations: count.optional(),
    output_bytes: count.default(DEFAULT_DATA_LIMITS.output_bytes),
    pipeline_depth: count.default(16),
    max_items: count.default(10_000),
  }),
});

/** Installed packages add their own sections. */
export const configSchema = z.object({
  executors: section({}).describe("Settings by executor name"),
  sources: z
    .record(
      z.string().regex(/^[\w.-]{1,100}$/, "Use letters, digits, _, - and . in a source's name."),
      sourceEntrySchema,
    )
    .optional()
    .describe("Event sources by name. Each is reached at POST /webhook?source=<name>"),
  ...settingsSchema.shape,
});

/** A mapping that may be left out, and then has the defaults of its keys. */
function section<Shape extends z.ZodRawShape>(shape: Shape): z.ZodPrefault<z.ZodObject<Shape>> {
  return z.object(shape).prefault({} as never);
}

/** A schema that also lets through the sections at these dotted paths, which their packages check themselves. */
export function withSections(schema: z.ZodObject, paths: readonly string[]): z.ZodObject {
  const shape: Record<string, z.ZodType> = {};
  for (const head of new Set(paths.map((dotted) => dotted.split(".")[0] ?? ""))) {
    const below = paths
      .filter((dotted) => dotted.startsWith(`${head}.`))
      .map((dotted) => dotted.slice(head.length + 1));
    const own: unknown = schema.shape[head];
    const inner = own instanceof z.ZodPrefault ? (own.unwrap() as z.ZodObject) : undefined;
    if (!paths.includes(head) && (inner || !own)) shape[head] = withSections(inner ?? z.object({}), below).prefault({});
    else if (!own) shape[head] = z.unknown().optional();
  }
  return schema.extend(shape);
}
