import { resolve } from "node:path";
import {
  BaseExecutor,
  type ExecutionContext,
  type ExecutorClass,
  type ExecutorSetup,
  type HealthFinding,
  type LLMOutput,
  type StepConfig,
  type StepDescription,
  StepgateError,
  type StepProblem,
} from "@stepgate/core";
import { followScript } from "./follow-script.js";
import { interpreterOf } from "./interpreter.js";
import type { Invocation } from "./script-process.js";
import {
  type AllowedScript,
  DEFAULT_SCRIPTS_DIR,
  findAllowed,
  type ShellSettings,
  settingsSchema,
} from "./settings.js";
import { startLocally } from "./start-locally.js";
import { configSchema, type ShellConfig } from "./step-config.js";
import { readVerified, type VerifiedScript } from "./verified-script.js";

interface Sections {
  readonly "security.shell_steps": ShellSettings;
}

/** Runs a script from the operator's allowlist. Exit code 0 is confidence 1, and any other is 0. */
export class ShellExecutor extends BaseExecutor<ShellConfig> {
  static readonly configSections: ExecutorClass["configSections"] = { "security.shell_steps": settingsSchema };

  static fromConfig(sections: Sections, setup: ExecutorSetup): ShellExecutor {
    return new ShellExecutor(sections["security.shell_steps"], setup);
  }

  readonly name: string = "shell";
  readonly configSchema: BaseExecutor<ShellConfig>["configSchema"] = configSchema;
  readonly #settings: ShellSettings;
  readonly #directory: string;

  constructor(settings: ShellSettings = {}, setup: Partial<ExecutorSetup> = {}) {
    super();
    this.#settings = settings;
    this.#directory = resolve(setup.configDirectory ?? ".");
  }

  override describe({ executor_config: config }: StepConfig<ShellConfig>): StepDescription {
    const entry = findAllowed(this.#settings, config.script);
    return {
      templates: [{ path: ["args"] }, { path: ["env"], env: true }],
      problems:
        typeof entry === "string"
          ? [{ severity: "error", path: ["script"], message: entry }]
          : overruled(config, entry),
    };
  }

  async execute({ executor_config: config }: StepConfig<ShellConfig>, context: ExecutionContext): Promise<LLMOutput> {
    const entry = findAllowed(this.#settings, config.script);
    if (typeof entry === "string") throw new StepgateError(entry, { code: "script_not_allowed", kind: "fatal" });
    const script = await this.#read(entry);
    const stepEnv = Object.entries(config.env).map(([name, value]) => [
      name,
      withoutNul(context.render(value, { env: true }), `env.${name}`),
    ]);
    const invocation: Invocation = {
      script,
      interpreter: interpreterOf(script),
      args: config.args.map((arg, index) => withoutNul(context.render(arg), `args[${index}]`)),
      env: { ...Object.fromEntries(stepEnv), ...entry.env },
      limits: config,
    };
    context.signal.throwIfAborted();
    return followScript(await startLocally(invocation, this.#directory), invocation, config, context);
  }

  override async checkHealth(): Promise<readonly HealthFinding[]> {
    if (this.#settings.enabled !== true) return [{ status: "ok", message: "Shell steps are turned off." }];
    const check = async (entry: AllowedScript): Promise<HealthFinding> => {
      try {
        interpreterOf(await this.#read(entry));
        return { status: "ok", message: `The script "${entry.name}" matches its checksum.` };
      } catch (error) {
        return { status: "error", message: (error as Error).message };
      }
    };
    return Promise.all((this.#settings.allowed ?? []).map(check));
  }

  #read(entry: AllowedScript): Promise<VerifiedScript> {
    return readVerified(entry, resolve(this.#directory, this.#settings.scripts_dir ?? DEFAULT_SCRIPTS_DIR));
  }
}

function overruled(config: ShellConfig, entry: AllowedScript): StepProblem[] {
  return Object.keys(config.env)
    .filter((name) => Object.hasOwn(entry.env ?? {}, name))
    .map((name) => ({
      severity: "warning",
      path: ["env", name],
      message: `${name} has no effect here, because the script's allowlist entry sets it. Remove it.`,
    }));
}

function withoutNul(text: string, place: string): string {
  if (!text.includes("\0")) return text;
  const message = `${place} holds a NUL character, which cannot be passed to a program. Encode the value, for example with the tojson filter.`;
  throw new StepgateError(message, { code: "bad_argument" });
}
