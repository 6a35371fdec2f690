import { type Caller, consult, type Hook, type HookEvent, type HookSetting, type ToolInput } from "../hooks/hook.js";
import type { ToolOutput } from "../tools/tool.js";
import { asInput } from "./tool-specs.js";

export interface ToolResult extends ToolOutput {
  readonly isError: boolean;
  /** Whether a hook blocked the call, or withheld its result. */
  readonly blocked: boolean;
  /** The input after any hook's rewrite. */
  readonly input: ToolInput;
}

/** Where a call goes. */
export type Target = Pick<HookEvent, "executor" | "cwd">;

/** A call that the hooks have let through. */
export interface PassedCall extends Target {
  readonly name: string;
  /** After any rewrite. */
  readonly input: ToolInput;
  /** Set if a hook wants a person to decide, to its reason. */
  readonly ask?: string;
}

export interface Hooks extends HookSetting {
  readonly hooks: readonly Hook[];
  readonly caller: Caller | undefined;
}

export interface AskedCall {
  readonly name: string;
  readonly input: unknown;
  /** Throws for a bad input. Used on the model's input, and on each rewrite. */
  check(input: ToolInput): ToolInput;
  locate(input: ToolInput): Target;
}

const REASONS: Record<string, string> = {
  EACCES: "Permission denied.",
  EPERM: "Permission denied.",
  ELOOP: "The path is a loop of symbolic links.",
};

// Both halves reject only if the signal aborts. Any other failure is a result, for the model to read.

export async function passHooks(call: AskedCall, setting: Hooks): Promise<PassedCall | ToolResult> {
  const { name } = call;
  let input: ToolInput = {};
  const reasons: string[] = [];
  try {
    setting.signal.throwIfAborted();
    input = asInput(name, call.input);
    input = call.check(input);
    for (const hook of setting.hooks) {
      const event = eventOf("PreToolUse", { name, input, ...call.locate(input) }, setting);
      const { deny, ask, updatedInput } = await consult(hook, event, setting);
      if (deny !== undefined) return blockedByHook(deny, input);
      if (ask !== undefined) reasons.push(ask);
      // A rewrite that does not speak of the executor must not move the call to the default one.
      if (updatedInput)
        input = call.check({ ...(input.executor ? { executor: input.executor } : {}), ...updatedInput });
    }
    return { name, input, ...call.locate(input), ...(reasons.length > 0 && { ask: reasons.join(" ") }) };
  } catch (error) {
    return failedCall(error, input, setting.signal);
  }
}

export async function runPassed(call: PassedCall, run: () => Promise<ToolOutput>, setting: Hooks): Promise<ToolResult> {
  const { signal } = setting;
  const { input } = call;
  signal.throwIfAborted();
  const output: ToolOutput = await run().catch((error: unknown) => failedCall(error, input, signal));
  signal.throwIfAborted();
  const isError = output.isError ?? false;
  const event = { ...eventOf("PostToolUse", call, setting), tool_response: { text: output.text, is_error: isError } };
  for (const hook of setting.hooks) {
    const { ask, deny = ask } = await consult(hook, event, setting);
    if (deny !== undefined)
      return { text: `The call ran, but a hook withheld its result: ${deny}`, isError: true, blocked: true, input };
  }
  return { ...output, isError, blocked: false, input };
}

export function blockedByHook(reason: string, input: ToolInput): ToolResult {
  return { text: `A hook blocked this call: ${reason}`, isError: true, blocked: true, input };
}

export function failedCall(error: unknown, input: ToolInput, signal: AbortSignal): ToolResult {
  signal.throwIfAborted();
  const { code = "", message = String(error) } = Object(error) as Partial<NodeJS.ErrnoException>;
  return {
    text: Object.hasOwn(REASONS, code) ? (REASONS[code] as string) : message,
    isError: true,
    blocked: false,
    input,
  };
}

function eventOf(name: HookEvent["hook_event_name"], call: PassedCall, { caller }: Hooks): HookEvent {
  const { executor, cwd } = call;
  return { hook_event_name: name, tool_name: call.name, tool_input: call.input, executor, cwd, ...caller };
}
