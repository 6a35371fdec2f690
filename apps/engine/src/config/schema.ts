import { DEFAULT_DATA_LIMITS } from "@stepgate/core/host";
import type { Price } from "@stepgate/trust";
import { DEFAULT_YAML_LIMITS } from "@stepgate/yaml-file";
import { z } from "zod";

const MEGABYTE = 1024 * 1024;
const count = z.number().int().min(1);
const path = z.string().min(1);

export interface Limits {
  readonly file_bytes: number;
  readonly nesting_depth: number;
  readonly yaml_aliases: number;
  readonly body_bytes: number;
  readonly template_bytes: number;
  readonly template_operations: number | undefined;
  readonly output_bytes: number;
  readonly pipeline_depth: number;
  readonly max_items: number;
}

/** Reading a value whose `${NAME}` is unset throws an error that names it. */
export interface Settings {
  /** Undefined if the config was given as an object, or not at all. */
  readonly config_file: string | undefined;
  readonly config_directory: string;
  readonly pipeline_config_dir: string;
  readonly step_library_dir: string;
  readonly server: {
    readonly host: string;
    readonly port: number;
    readonly allow_unauthenticated: boolean;
    readonly shutdown_grace_seconds: number;
  };
  readonly database: { readonly url: string; readonly retention_days?: number };
  readonly concurrency: { readonly max_runs: number; readonly max_queued: number };
  readonly dedup: { readonly enabled: boolean; readonly window_seconds: number };
  readonly auth: {
    readonly token?: string;
    readonly teams: readonly { readonly name: string; readonly token: string }[];
    readonly users: readonly {
      readonly name: string;
      readonly token?: string;
      readonly role: "viewer" | "approver" | "admin";
      readonly telegram_id?: string;
      readonly slack_id?: string;
    }[];
  };
  readonly security: { readonly public_env: readonly string[]; readonly allowed_env?: readonly string[] };
  readonly logging: { readonly level: "debug" | "info" | "warn" | "error" };
  readonly observability: {
    readonly otel: {
      readonly enabled: boolean;
      readonly exporter: "otlp" | "console";
      readonly endpoint?: string;
      readonly service_name: string;
    };
  };
  readonly calibration: { readonly n_min: number; readonly bin_width: number };
  readonly pricing: { readonly models: readonly Price[] };
  readonly limits: Limits;
}

export const logLevel = z
  .enum(["debug", "info", "warn", "warning", "error", "critical"])
  .transform((level) => (level === "warning" ? "warn" : level === "critical" ? "error" : level));

const user = z.object({
  name: z.string().min(1),
  token: z.string().optional(),
  role: z.enum(["viewer", "approver", "admin"]).default("viewer"),
  telegram_id: z.string().optional(),
  slack_id: z.string().optional(),
});

const price = z.object({
  match: z.object({ provider: z.string().optional(), model: z.string().optional().describe("A prefix") }),
  input_per_mtok: z.number().min(0),
  output_per_mtok: z.number().min(0),
});

/** The keys that the engine and the server read. Installed packages add their own sections. */
export const configSchema = z.object({
  executors: z.object({}).prefault({}).describe("Settings by executor name"),
  pipeline_config_dir: path.default("./pipelines"),
  step_library_dir: path.default("./steps"),
  server: z
    .object({
      host: z.string().min(1).default("127.0.0.1"),
      port: z.number().int().min(0).max(65535).default(8000),
      allow_unauthenticated: z.boolean().default(false),
      shutdown_grace_seconds: z.number().min(0).default(10),
    })
    .prefault({}),
  database: z
    .object({
      url: z.string().min(1).default("sqlite:///./.stepgate/runs.db"),
      retention_days: z.number().positive().optional(),
    })
    .prefault({}),
  concurrency: z
    .object({ max_runs: count.default(50), max_queued: z.number().int().min(0).default(10_000) })
    .prefault({}),
  dedup: z.object({ enabled: z.boolean().default(true), window_seconds: z.number().min(0).default(300) }).prefault({}),
  auth: z
    .object({
      token: z.string().optional(),
      teams: z.array(z.object({ name: z.string().min(1), token: z.string() })).default([]),
      users: z
        .array(user)
        .default([])
        .refine(
          (users) => new Set(users.map(({ name }) => name)).size === users.length,
          "Two users have the same name. Give each their own.",
        ),
    })
    .prefault({}),
  security: z
    .object({
      public_env: z.array(z.string()).default([]).describe("Variables whose values are not masked"),
      allowed_env: z.array(z.string()).optional().describe("If set, the only variables that pipelines may use"),
    })
    .prefault({}),
  logging: z.object({ level: logLevel.default("info") }).prefault({}),
  observability: z
    .object({
      otel: z
        .object({
          enabled: z.boolean().default(false),
          exporter: z.enum(["otlp", "console"]).default("otlp"),
          endpoint: z.string().optional(),
          service_name: z.string().default("stepgate"),
        })
        .prefault({}),
    })
    .prefault({}),
  calibration: z
    .object({ n_min: count.default(20), bin_width: z.number().positive().max(1).default(0.1) })
    .prefault({}),
  pricing: z.object({ models: z.array(price).default([]) }).prefault({}),
  limits: z
    .object({
      file_bytes: count.default(DEFAULT_YAML_LIMITS.file_bytes),
      nesting_depth: count.max(500).default(DEFAULT_DATA_LIMITS.nesting_depth),
      yaml_aliases: count.default(DEFAULT_YAML_LIMITS.yaml_aliases),
      body_bytes: count.default(4 * MEGABYTE),
      template_bytes: count.default(4 * MEGABYTE),
      template_operations: count.optional(),
      output_bytes: count.default(DEFAULT_DATA_LIMITS.output_bytes),
      pipeline_depth: count.default(16),
      max_items: count.default(10_000),
    })
    .prefault({}),
});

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
