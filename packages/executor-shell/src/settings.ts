import { z } from "zod";
import { badNameMessage, VARIABLE_NAME } from "./variable-names.js";

/** An entry of the allowlist. */
export interface AllowedScript {
  readonly name: string;
  readonly path: string;
  readonly sha256: string;
  readonly env?: Readonly<Record<string, string>>;
  readonly environments?: readonly string[];
}

/** `security.shell_steps` in config.yaml. */
export interface ShellSettings {
  readonly enabled?: boolean;
  readonly scripts_dir?: string;
  readonly allowed?: readonly AllowedScript[];
}

export const DEFAULT_SCRIPTS_DIR = "./scripts";
export const DEFAULT_ENVIRONMENTS_DIR = "./environments";

const entrySchema = z.object({
  name: z.string().min(1).describe("What a step gives as `script`."),
  path: z.string().min(1).describe("The script's file, inside `scripts_dir`."),
  sha256: z
    .string()
    .regex(/^[0-9a-fA-F]{64}$/, "sha256 must be 64 hexadecimal digits. Get it with: sha256sum <the script>")
    .describe("The file's SHA-256, which is checked before every execution."),
  env: z
    .record(z.string(), z.string())
    .superRefine((env, context) => {
      for (const name of Object.keys(env).filter((key) => !VARIABLE_NAME.test(key))) {
        context.addIssue({ code: "custom", path: [name], message: badNameMessage(name) });
      }
    })
    .optional()
    .describe("Variables for every execution. They may include PATH and its like, and a step cannot replace them."),
  environments: z.array(z.string().min(1)).optional().describe("The environments on which a step may run the script."),
});

export const settingsSchema: z.ZodType<ShellSettings> = z.object({
  enabled: z.boolean().default(false).describe("Whether shell steps may run at all."),
  scripts_dir: z
    .string()
    .min(1)
    .default(DEFAULT_SCRIPTS_DIR)
    .describe("The folder of the scripts, relative to the config file."),
  allowed: z
    .array(entrySchema)
    .superRefine((entries, context) => {
      for (const [index, { name }] of entries.entries()) {
        if (entries.findIndex((other) => other.name === name) === index) continue;
        const message = `The script name "${name}" is used twice. Rename or remove one entry.`;
        context.addIssue({ code: "custom", path: [index, "name"], message });
      }
    })
    .default([])
    .describe("The scripts that pipelines may run."),
});

export const environmentsDirSchema: z.ZodType<string> = z
  .string()
  .min(1)
  .default(DEFAULT_ENVIRONMENTS_DIR)
  .describe("The folder of environment files.");

/** Why the script may not run on that environment. Undefined if it may. */
export function environmentRefusal({ name, environments = [] }: AllowedScript, id: string): string | undefined {
  if (environments.includes(id)) return undefined;
  const permitted = environments.length > 0 ? ` It permits: ${environments.join(", ")}.` : "";
  return `The script "${name}" may not run on the environment "${id}". An operator, not the pipeline's author, has to add it to the environments of the script's entry in security.shell_steps.allowed.${permitted}`;
}

/** The entry for a script, or the reason why no step may run it. */
export function findAllowed(settings: ShellSettings, script: string): AllowedScript | string {
  const operator = "An operator, not the pipeline's author, has to fix this:";
  if (settings.enabled !== true) {
    return `Shell steps are turned off. ${operator} set security.shell_steps.enabled to true in config.yaml.`;
  }
  const allowed = settings.allowed ?? [];
  const names = allowed.length > 0 ? `The approved scripts are: ${allowed.map(({ name }) => name).join(", ")}.` : "";
  return (
    allowed.find(({ name }) => name === script) ??
    `The script "${script}" is not on the allowlist. ${operator} add its name, path and sha256 to security.shell_steps.allowed in config.yaml. ${names}`.trim()
  );
}
