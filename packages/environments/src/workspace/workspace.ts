import { posix } from "node:path";
import { type Logger, StepgateError } from "@stepgate/core";
import { SILENT_LOGGER, untilAborted } from "@stepgate/core/host";
import { shellQuote } from "@stepgate/process-group";
import pLimit, { type LimitFunction } from "p-limit";
import type { EnvironmentCatalog } from "../catalog/catalog.js";
import type { RunningCommand } from "../contract.js";
import type { Hook, ToolInput } from "../hooks/hook.js";
import { Commands } from "../tools/commands.js";
import { TOOL_NAMES, TOOLS } from "../tools/index.js";
import { type Tool, type ToolOutput, toolError } from "../tools/tool.js";
import { callWithHooks, type HookedCall, type ToolResult } from "./hooked-call.js";
import { IdleGate } from "./idle-gate.js";
import { describeLocation, readInstructions } from "./instructions.js";
import { type LocationChange, type LocationRules, Place, type WorkLocation } from "./place.js";
import { checkInput, specOf, type ToolSpec } from "./tool-specs.js";

export interface WorkspaceOptions extends LocationChange, LocationRules {
  /** The directory of the person's terminal or editor, where `local` then starts. */
  readonly clientDirectory?: string;
  /** The built-in tools that may be called. Default: all nine. */
  readonly tools?: readonly string[];
  /** Run after the catalog's own. */
  readonly hooks?: readonly Hook[];
  readonly logger?: Logger;
}

export interface CallOptions {
  readonly signal?: AbortSignal;
}

export interface SpawnOptions extends CallOptions {
  /** Default: the default environment. */
  readonly environment?: string;
  /** Default: the working directory there, where a relative one starts too. */
  readonly cwd?: string;
  readonly env?: Readonly<Record<string, string>>;
}

/** One conversation's tools: its work location, its sandboxes and its background commands. Subagents share it. */
export class Workspace {
  static async open(catalog: EnvironmentCatalog, options: WorkspaceOptions = {}): Promise<Workspace> {
    const unknown = options.tools?.find((name) => !TOOL_NAMES.includes(name));
    if (unknown !== undefined) throw new StepgateError(noSuchTool(unknown, TOOL_NAMES), { code: "unknown_tool" });
    await catalog.ready();
    const directories = new Map([["local", catalog.localDirectoryFor(options.clientDirectory)]]);
    const start = new Place(catalog, options, { environment: "local", environments: "all", directories });
    return new Workspace(catalog, options, await start.changed(options));
  }

  readonly #catalog: EnvironmentCatalog;
  readonly #tools: readonly Tool[];
  readonly #hooks: readonly Hook[];
  readonly #logger: Logger;
  readonly #gate = new IdleGate();
  readonly #commands = new Commands();
  readonly #closed = new AbortController();
  readonly #inTurn: LimitFunction = pLimit(1);
  #place: Place;
  #notice: string | undefined;

  private constructor(catalog: EnvironmentCatalog, options: WorkspaceOptions, place: Place) {
    this.#catalog = catalog;
    this.#tools = TOOLS.filter(({ name }) => options.tools?.includes(name) ?? true);
    this.#hooks = options.hooks ?? [];
    this.#logger = options.logger ?? SILENT_LOGGER;
    this.#place = place;
  }

  get location(): WorkLocation {
    return this.#place.location;
  }

  /** Ask before each turn: the `executor` argument lists the environments that are available now. */
  tools(): ToolSpec[] {
    const { location } = this;
    return this.#tools.map((tool) => specOf(tool, location));
  }

  /** For the system prompt: the work location, the default environment's AGENTS.md, and the skills. */
  instructions(): Promise<string> {
    const canRead = this.#tools.some(({ name }) => name === "read_file");
    return this.#gate.work(() => readInstructions(this.#place, canRead, this.#logger));
  }

  /** Runs a built-in tool through the hooks. Rejects only on cancel or close; any other failure is a result. */
  call(name: string, input: unknown, options: CallOptions = {}): Promise<ToolResult> {
    const signal = this.#signalFor(options);
    const tool = (): Tool => {
      const found = this.#tools.find((candidate) => candidate.name === name);
      if (found) return found;
      throw toolError(
        noSuchTool(
          name,
          this.#tools.map((other) => other.name),
        ),
      );
    };
    const locate = ({ executor, command_id }: ToolInput): ReturnType<HookedCall["locate"]> =>
      this.#locate(this.#commands.find(command_id)?.settings.executor ?? (executor as string | undefined));
    const run = async (checked: ToolInput): Promise<ToolOutput> => {
      const { executor, cwd } = locate(checked);
      const environment = await this.#place.open(executor);
      return tool().run(checked, {
        executor,
        environment,
        cwd,
        commands: this.#commands,
        signal,
        inTurn: this.#inTurn,
      });
    };
    return this.#call({ name, input, check: (given) => checkInput(tool(), given), locate, run }, signal);
  }

  /** Puts a tool of your own, such as an MCP server's, through the hooks. `run` must check the input that it gets. */
  callExternal(
    name: string,
    input: unknown,
    run: (input: ToolInput, signal: AbortSignal) => Promise<ToolOutput>,
    options: CallOptions & { readonly environment?: string } = {},
  ): Promise<ToolResult> {
    const signal = this.#signalFor(options);
    const locate = (): ReturnType<HookedCall["locate"]> => this.#locate(options.environment);
    return this.#call(
      { name, input, check: (given) => given, locate, run: async (given) => run(given, signal) },
      signal,
    );
  }

  /** Starts a program with raw streams and no hooks, as for a stdio MCP server. A change of location or `close` kills it. */
  spawn(argv: readonly string[], options: SpawnOptions = {}): Promise<RunningCommand> {
    return this.#gate.work(async () => {
      const { executor, cwd } = this.#locate(options.environment);
      const environment = await this.#place.open(executor);
      if (environment.sandbox) {
        const message = `${argv[0]} cannot start on ${executor}, a sandbox that runs no outside programs. Name a local or ssh environment.`;
        throw new StepgateError(message, { code: "sandbox_cannot_spawn" });
      }
      const command = `exec -- ${argv.map(shellQuote).join(" ")}`;
      const { env, signal } = options;
      return environment.start({ command, cwd: posix.resolve(cwd, options.cwd ?? "."), env, signal });
    });
  }

  /** Holds off any change of location while the work runs. `notice` is text for the model, after a change. */
  turn<Result>(work: (notice: string | undefined) => Promise<Result>): Promise<Result> {
    return this.#gate.work(() => {
      const notice = this.#notice;
      this.#notice = undefined;
      return work(notice);
    });
  }

  /**
   * Waits until no turn or call is running, so never await it inside one. Then it kills the background commands and
   * spawned programs, and empties the sandboxes. A location that is refused changes nothing.
   */
  changeLocation(change: LocationChange): Promise<WorkLocation> {
    return this.#gate.change(async () => {
      const old = this.#place;
      const next = await old.changed(change);
      await next.check().catch(async (error: unknown) => {
        await next.close();
        throw error;
      });
      this.#place = next;
      await this.#commands.stopAll();
      await old.close();
      if (this.#closed.signal.aborted) await this.#place.close();
      this.#closed.signal.throwIfAborted();
      this.#notice = `The work location has changed. Background commands were stopped and sandboxes were emptied.\n${describeLocation(this.location)}`;
      return this.location;
    });
  }

  /** Cancels running calls, and kills all that the workspace started. */
  async close(): Promise<void> {
    this.#closed.abort(new StepgateError("The workspace has been closed.", { code: "closed" }));
    // A patch that has begun to write must not be left half applied.
    await Promise.all([this.#commands.stopAll(), this.#inTurn(() => {})]);
    await this.#place.close();
  }

  #call(call: HookedCall, signal: AbortSignal): Promise<ToolResult> {
    const hooks = (): Hook[] => [...this.#catalog.hooks(), ...this.#hooks];
    return untilAborted(
      this.#gate.work(() => callWithHooks(call, hooks(), signal, this.#logger)),
      signal,
    );
  }

  #locate(executor: string = this.#place.defaultId): ReturnType<HookedCall["locate"]> {
    return { executor, cwd: this.#place.directoryOn(executor) };
  }

  #signalFor({ signal }: CallOptions): AbortSignal {
    return AbortSignal.any(signal ? [signal, this.#closed.signal] : [this.#closed.signal]);
  }
}

function noSuchTool(name: string, names: readonly string[]): string {
  return `There is no tool "${name}". The tools are: ${names.join(", ") || "none"}.`;
}
