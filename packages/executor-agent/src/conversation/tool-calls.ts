import type { TraceEvent } from "@stepgate/core";
import type { CheckedCall, ToolOutput, ToolResult } from "@stepgate/environments";
import { type Agent, SPAWN_TOOL } from "../agents/agent-file.js";
import { describeCall, identityOf } from "../approval/describe-call.js";
import { judge } from "../approval/policy.js";
import type { ModelAnswer, ToolCall } from "../models/call-model.js";
import { messageOf, noSuch } from "../wording.js";
import { type AgentTool, wasRewritten } from "./agent-tool.js";
import type { Action, Decision, Journal, SavedCheckpoint } from "./journal.js";
import { spawnTool } from "./spawn-tool.js";
import type { Toolbox } from "./toolbox.js";

const CUT_OFF = "Your answer reached its token limit, so none of its calls was run. Make fewer or smaller calls.";
const UNKNOWN =
  "This call was cut off, so its outcome is unknown: it may have taken effect wholly, in part or not at all. It has not been run again. Find out what happened before you repeat it.";

const NOW_ASKS = "This call did not run, because it now needs an approval. Make it again to ask for one.";

export interface ToolSetup {
  readonly agent: Agent;
  readonly toolbox: Toolbox;
  readonly journal: Journal;
  readonly signal: AbortSignal;
  /** Throws if the model could never hear what came of a call. */
  requireStep(): Promise<void>;
  spawn(input: unknown, depth: number): Promise<ToolOutput>;
}

/** One call of an answer. `key` is its place in the turn. */
export interface Request extends ToolCall {
  readonly key: string;
  readonly depth: number;
  readonly answer: ModelAnswer;
}

// Plans and results are stored with runs, so their forms must stay readable.

interface Notes {
  readonly server?: string;
  readonly rewritten_input?: object;
}

interface Plan extends Notes {
  readonly call: CheckedCall;
  /** The question for a person, if one must decide. */
  readonly message?: string;
}

interface Result extends Notes {
  readonly output: ToolOutput;
  readonly blocked?: true;
  readonly checkpoint?: SavedCheckpoint;
}

/** Takes each tool call of a turn through the hooks, `tool_approval` and a person, and runs it no more than once. */
export class ToolCalls {
  /** Why each call that got no "yes" stays blocked, by its identity. */
  readonly #refused = new Map<string, string>();

  constructor(private readonly setup: ToolSetup) {}

  async make(request: Request): Promise<ToolOutput> {
    const { journal, toolbox } = this.setup;
    const { key, name, input, depth } = request;
    let isLive = false;
    const planned = await journal.once<Plan | Result>({
      key,
      opening: [at(depth, { type: "tool_call", name, input })],
      check: this.setup.requireStep,
      run: () => {
        isLive = true;
        return this.#plan(request);
      },
      closing: (result) => ("output" in result ? eventsOf(request, result) : []),
    });
    const { output, checkpoint } = "output" in planned ? planned : await this.#carryOut(request, planned, isLive);
    if (checkpoint && journal.checkpoints) toolbox.catchUp(await journal.checkpoints.load(checkpoint));
    return output;
  }

  /** A call that needs nobody, and that a crash may repeat, also runs here, which saves a write. */
  async #plan(request: Request): Promise<Plan | Result> {
    const { agent, journal, toolbox, signal } = this.setup;
    const { name, input, answer } = request;
    if (answer.ending === "cut_off") return failure(CUT_OFF);
    const tool = await this.#find(request);
    if ("output" in tool) return tool;
    if (toolbox.hasHooks) await journal.flush();
    const checked = await tool.check(input, signal);
    const notes = {
      server: tool.server,
      ...(wasRewritten(tool, input, checked.input) && { rewritten_input: checked.input }),
    };
    if ("text" in checked) return toResult(notes, checked);

    const call = { ...checked, repeatable: checked.repeatable || tool.readOnly === true };
    const ruling = judge(agent.tool_approval, call);
    const earlier = identitiesOf(request, call)
      .map((identity) => this.#refused.get(identity))
      .find(Boolean);
    if (earlier) return blocked(notes, `This call is not asked about again. ${earlier}`);
    if (ruling.decision === "deny") return blocked(notes, ruling.reason);
    if (ruling.decision === "ask" || call.ask !== undefined) {
      const shown = { ...call, input: (await tool.preview?.(call.input)) ?? call.input, place: tool.place };
      return {
        ...notes,
        call,
        message: describeCall({ ...shown, agent: agent.name, reason: answer.text, note: call.ask }),
      };
    }
    return call.repeatable && name !== SPAWN_TOOL ? this.#run({ ...notes, call }, tool) : { ...notes, call };
  }

  async #carryOut(request: Request, plan: Plan, isFresh: boolean): Promise<Result> {
    const { agent, journal, toolbox } = this.setup;
    const { key, name, depth } = request;
    const { call, message } = plan;
    const ending = (run: () => Promise<Result>, part = "result"): Action<Result> => ({
      key: `${key} ${part}`,
      run,
      closing: (result) => eventsOf(request, result),
    });

    if (message !== undefined) {
      const question = { tool: name, environment: call.executor, input: call.input, message };
      const decision = await journal.ask(key, question, agent.tool_approval);
      const refusal = explain(decision, call);
      if (refusal) for (const identity of identitiesOf(request, call)) this.#refused.set(identity, refusal);
      const opening = decision.decision === "unasked" ? [] : [at(depth, { type: "tool_approval", name, ...decision })];
      if (refusal) return journal.once({ ...ending(async () => blocked(plan, refusal)), opening });
      // What fails here, such as an MCP server's start, can be retried with the approval unspent.
      await journal.once({
        key: `${key} approved`,
        opening,
        run: async () => void (await toolbox.tools(depth, this.setup.signal)),
      });
    }
    if (name === SPAWN_TOOL) {
      const report = await this.setup.spawn(call.input, depth + 1);
      return journal.once(ending(async () => this.#run(plan, spawnTool(await toolbox.workspace(), report))));
    }
    const action = ending(() => this.#runIfStillAllowed(request, plan, isFresh && message === undefined));
    const result = await (call.repeatable ? journal.once(action) : journal.atMostOnce(action));
    return result ?? journal.once(ending(async () => ({ ...notesOf(plan), ...failure(UNKNOWN) }), "unknown"));
  }

  /** The agent's file, and what the hooks say, may have changed during a wait. */
  async #runIfStillAllowed(request: Request, plan: Plan, isFresh: boolean): Promise<Result> {
    const { agent, signal } = this.setup;
    const ruling = judge(agent.tool_approval, plan.call);
    if (ruling.decision === "deny") return blocked(plan, ruling.reason);
    if (ruling.decision === "ask" && plan.message === undefined) return blocked(plan, NOW_ASKS);
    const tool = await this.#find(request).catch((error: unknown) => {
      signal.throwIfAborted();
      return failure(`This call did not run. ${messageOf(error)}`);
    });
    if ("output" in tool) return tool;
    if (isFresh) return this.#run(plan, tool);
    // A rewrite does not count here, since what runs is what was judged.
    const again = await tool.check(request.input, signal);
    if ("text" in again) return again.blocked ? blocked(plan, again.text) : this.#run(plan, tool);
    return again.ask !== undefined && plan.message === undefined ? blocked(plan, NOW_ASKS) : this.#run(plan, tool);
  }

  async #run(plan: Plan, tool: AgentTool): Promise<Result> {
    const { toolbox, journal, signal } = this.setup;
    await journal.flush();
    const result = toResult(notesOf(plan), await tool.run(plan.call, signal));
    const { checkpoints } = journal;
    if (!checkpoints) return result;
    return {
      ...result,
      checkpoint: await checkpoints.save((await toolbox.workspace()).checkpoint(checkpoints.maxBytes)),
    };
  }

  async #find({ name, depth }: Request): Promise<AgentTool | Result> {
    const tools = await this.setup.toolbox.tools(depth, this.setup.signal);
    const names = tools.map((tool) => tool.name);
    return tools[names.indexOf(name)] ?? failure(noSuch("tool", name, names, "Go on without it."));
  }
}

export function at(depth: number, event: TraceEvent): TraceEvent {
  return depth > 0 ? { ...event, depth } : event;
}

/** As the model made it and as it would run, since a hook may rewrite it differently each time. */
function identitiesOf({ input }: Request, call: CheckedCall): string[] {
  return [identityOf(call), identityOf({ ...call, input: Object(input) })];
}

function explain({ decision, decided_by = "The user", comment }: Decision, { ask }: CheckedCall): string | undefined {
  if (decision === "approved") return undefined;
  if (decision === "timed_out") return "Nobody approved this call in time, so it did not run.";
  if (decision === "unasked")
    return ask === undefined
      ? "This call needs an approval, and there is nobody to ask."
      : `A hook blocked this call: ${ask}`;
  return `${decided_by} rejected this call, so it did not run. Do not try to do the same in another way.${comment ? ` The comment: ${comment}` : ""}`;
}

function notesOf({ server, rewritten_input }: Notes): Notes {
  return { server, rewritten_input };
}

function failure(text: string): Result {
  return { output: { text, isError: true } };
}

function blocked(notes: Notes, text: string): Result {
  return { ...notesOf(notes), ...failure(text), blocked: true };
}

function toResult(notes: Notes, { text, image, isError, blocked }: ToolResult): Result {
  return { ...notes, output: { text, image, isError }, ...(blocked && { blocked }) };
}

function eventsOf({ name, depth }: Request, { output, blocked, server, rewritten_input }: Result): TraceEvent[] {
  const denied = { type: "tool_denied", name, server: server ?? null, rule_index: null, reason: output.text };
  const result = {
    type: "tool_result",
    name,
    content: output.text,
    is_error: output.isError ?? false,
    ...(rewritten_input && { rewritten_input }),
  };
  return (blocked ? [denied, result] : [result]).map((event) => at(depth, event));
}
