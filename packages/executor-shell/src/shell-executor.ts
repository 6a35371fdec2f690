import { resolve } from "node:path";
import {
  BaseExecutor,
  type CheckType,
  type ExecutionContext,
  type ExecutorClass,
  type ExecutorSetup,
  type HealthFinding,
  type JsonObject,
  type LLMOutput,
  type Problem,
  type RunContext,
  type StepConfig,
  type StepDescription,
  StepgateError,
  type StepProblem,
} from "@stepgate/core";
import { setLongTimeout } from "@stepgate/core/host";
import { environmentRefusal, findAllowed } from "./allowlist.js";
import { CHECK_SECTIONS, type CheckSections, readCheckSettings, type ShellCheckSettings } from "./check-environment.js";
import { followScript } from "./follow-script.js";
import { interpreterOf } from "./interpreter.js";
import { RemoteEnvironments } from "./remote-environments.js";
import { renderArgs, renderEnv, renderEnvironment, renderStdin } from "./render-inputs.js";
import type { Invocation } from "./script-process.js";
import {
  type AllowedScript,
  DEFAULT_ENVIRONMENTS_DIR,
  DEFAULT_SCRIPTS_DIR,
  environmentsDirSchema,
  type ShellSettings,
  settingsSchema,
} from "./settings.js";
import { createShellCheck } from "./shell-check.js";
import { startLocally } from "./start-locally.js";
import { startOnEnvironment } from "./start-on-environment.js";
import { configSchema, DEFAULT_TIMEOUT_SECONDS, type ShellConfig, type TimedConfig } from "./step-config.js";
import { readVerified, type VerifiedScript } from "./verified-script.js";

export interface ShellExecutorOptions extends Partial<Pick<ExecutorSetup, "configDirectory" | "packages">> {
  /** `environments_dir` */
  readonly environmentsDirectory?: string;
  /** For the `shell` check, which is off by default. */
  readonly checks?: ShellCheckSettings;
}

interface Sections extends CheckSections {
  readonly "security.shell_steps": ShellSettings;
  readonly environments_dir?: string;
}

const LOCAL = "local";

/** Runs a script from the operator's allowlist. Exit code 0 is confidence 1, and any other is 0. */
export class ShellExecutor extends BaseExecutor<ShellConfig> {
  static readonly configSections: ExecutorClass["configSections"] = {
    "security.shell_steps": settingsSchema,
    environments_dir: environmentsDirSchema,
    ...CHECK_SECTIONS,
  };

  static readonly reloadableSections: readonly string[] = ["security.shell_steps", "auth"];

  static fromConfig(sections: Sections, setup: ExecutorSetup): ShellExecutor {
    const executor = new ShellExecutor(sections["security.shell_steps"], {
      ...setup,
      environmentsDirectory: sections.environments_dir,
      checks: readCheckSettings(sections),
    });
    executor.#readsConfig = true;
    return executor;
  }

  readonly name: string = "shell";
  readonly configSchema: BaseExecutor<ShellConfig>["configSchema"] = configSchema;
  override readonly checks: { readonly shell: CheckType };
  #settings: ShellSettings;
  #checkSettings: ShellCheckSettings;
  #readsConfig = false;
  readonly #directory: string;
  readonly #environments: RemoteEnvironments;

  constructor(settings: ShellSettings = {}, options: ShellExecutorOptions = {}) {
    super();
    const { configDirectory = ".", packages = [], environmentsDirectory = DEFAULT_ENVIRONMENTS_DIR } = options;
    this.#settings = settings;
    this.#directory = resolve(configDirectory);
    this.#checkSettings = options.checks ?? {};
    const checkSettings = (): ShellCheckSettings => this.#checkSettings;
    this.checks = { shell: createShellCheck(checkSettings, this.#directory, () => this.#readsConfig) };
    this.#environments = new RemoteEnvironments(environmentsDirectory, { configDirectory: this.#directory, packages });
  }

  override reloadConfig(sections: Sections): void {
    this.#settings = sections["security.shell_steps"];
    // An earlier token stays withheld, since another process may still accept it.
    const tokens = [this.#checkSettings, readCheckSettings(sections)].flatMap(({ withheld = [] }) => withheld);
    this.#checkSettings = { ...this.#checkSettings, withheld: [...new Set(tokens)] };
  }

  override async loadFiles(): Promise<readonly Problem[]> {
    const { enabled, allowed = [] } = this.#settings;
    const needed = enabled === true && allowed.some(({ environments }) => environments?.some((id) => id !== LOCAL));
    // Only warnings: a script may be deployed after its entry, and it is checked again before every execution.
    const warnings: Problem[] = [];
    for (const entry of enabled === true ? allowed : []) {
      const message = await this.#faultOf(entry);
      const file = resolve(this.#scriptsDirectory, entry.path);
      if (message) warnings.push({ severity: "warning", file, line: 1, column: 1, path: [], message });
    }
    return [...warnings, ...(needed ? await this.#environments.load() : [])];
  }

  override describe({ executor_config: config }: StepConfig<ShellConfig>): StepDescription {
    const entry = findAllowed(this.#settings, config.script, this.#readsConfig);
    const environment = config.environment === undefined ? [] : [{ path: ["environment"], strict: true }];
    const stdin = config.stdin === undefined ? [] : [{ path: ["stdin"], env: true, strict: true }];
    return {
      templates: [
        { path: ["args"], strict: true },
        { path: ["env"], env: true, strict: true },
        ...environment,
        ...stdin,
      ],
      ...(typeof entry !== "string" && entry.guards && { guards: entry.guards }),
      problems:
        typeof entry === "string"
          ? [{ severity: "error", path: ["script"], message: entry }]
          : [...overruled(config, entry), ...unexpanded(config), ...this.#environmentProblems(config, entry)],
    };
  }

  override describeCall({ executor_config: config }: StepConfig<ShellConfig>, context: RunContext): JsonObject {
    // Naming no environment and naming the local one are the same call, and must share a rate limit.
    const environment = renderEnvironment(config, context) ?? LOCAL;
    return { script: config.script, args: renderArgs(config, context), environment };
  }

  async execute(step: StepConfig<ShellConfig>, context: ExecutionContext): Promise<LLMOutput> {
    const timeout_seconds = step.executor_config.timeout_seconds ?? step.timeout_seconds ?? DEFAULT_TIMEOUT_SECONDS;
    const config = { ...step.executor_config, timeout_seconds };
    const entry = findAllowed(this.#settings, config.script, this.#readsConfig);
    if (typeof entry === "string") throw new StepgateError(entry, { code: "script_not_allowed", kind: "fatal" });
    const id = renderEnvironment(config, context);
    const refusal = id === undefined ? undefined : environmentRefusal(entry, id);
    if (refusal) throw new StepgateError(refusal, { code: "environment_not_allowed", kind: "fatal" });

    const script = await this.#read(entry);
    const invocation: Invocation = {
      script,
      interpreter: interpreterOf(script),
      args: renderArgs(config, context),
      env: { ...renderEnv(config, context), ...entry.env },
      stdin: renderStdin(config, context),
      limits: config,
    };
    context.signal.throwIfAborted();
    if (id !== undefined && id !== LOCAL) return this.#runOn(id, invocation, config, context);
    return followScript(await startLocally(invocation, this.#directory), invocation, config, context);
  }

  override close(): Promise<void> {
    return this.#environments.close();
  }

  override async checkHealth(): Promise<readonly HealthFinding[]> {
    if (this.#settings.enabled !== true) return [{ status: "ok", message: "Shell steps are turned off." }];
    const check = async (entry: AllowedScript): Promise<HealthFinding> => {
      const message = await this.#faultOf(entry);
      if (message) return { status: "error", message };
      return { status: "ok", message: `The script "${entry.name}" matches its checksum.` };
    };
    return Promise.all((this.#settings.allowed ?? []).map(check));
  }

  async #runOn(id: string, invocation: Invocation, config: TimedConfig, context: ExecutionContext): Promise<LLMOutput> {
    const { environment, cwd } = await this.#environments.open(id);
    const overdue = new AbortController();
    const disarm = setLongTimeout(() => {
      const message = `The script "${config.script}" did not start on ${id} within ${config.timeout_seconds} s. Check that machine, or raise timeout_seconds in executor_config.`;
      overdue.abort(new StepgateError(message, { code: "timeout", kind: "retryable" }));
    }, config.timeout_seconds * 1000);
    try {
      const signal = AbortSignal.any([context.signal, overdue.signal]);
      return await followScript(
        await startOnEnvironment(invocation, environment, cwd, signal),
        invocation,
        config,
        context,
      );
    } finally {
      disarm();
      await environment.close();
    }
  }

  #environmentProblems({ environment: id }: ShellConfig, entry: AllowedScript): StepProblem[] {
    // What a template gives is known only when the step runs.
    if (id === undefined || (/\{[{%]/.test(id) && entry.environments?.length)) return [];
    const message = environmentRefusal(entry, id) ?? (id === LOCAL ? undefined : this.#environments.problemWith(id));
    return message ? [{ severity: "error", path: ["environment"], message }] : [];
  }

  /** Why the script could not run now. Undefined if it could. */
  async #faultOf(entry: AllowedScript): Promise<string | undefined> {
    try {
      interpreterOf(await this.#read(entry));
      return undefined;
    } catch (error) {
      return (error as Error).message;
    }
  }

  #read(entry: AllowedScript): Promise<VerifiedScript> {
    return readVerified(entry, this.#scriptsDirectory);
  }

  get #scriptsDirectory(): string {
    return resolve(this.#directory, this.#settings.scripts_dir ?? DEFAULT_SCRIPTS_DIR);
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

function unexpanded({ args }: ShellConfig): StepProblem[] {
  return args.flatMap((arg, index): StepProblem[] => {
    const variable = /\$\{[A-Z_][A-Z0-9_]*(?=\}|:-)/.exec(arg)?.[0];
    const message = `${variable}} does not expand in args, and reaches the script as written. Pass it in env.`;
    return variable ? [{ severity: "warning", path: ["args", index], message }] : [];
  });
}
