import type { Logger } from "@stepgate/core";
import { consult, type Hook, type HookEvent, type ToolInput } from "../hooks/hook.js";
import type { ToolOutput } from "../tools/tool.js";
import { asInput } from "./tool-specs.js";

export interface ToolResult extends ToolOutput {
  readonly isError: boolean;
  /** Whether a hook blocked the call, or withheld its result. */
  readonly blocked: boolean;
  /** The input after any hook's rewrite. */
  readonly input: ToolInput;
}

export interface HookedCall {
  readonly name: string;
  readonly input: unknown;
  /** Throws for a bad input. Used on the model's input, and on each rewrite. */
  check(input: ToolInput): ToolInput;
  locate(input: ToolInput): Pick<HookEvent, "executor" | "cwd">;
  run(input: ToolInput): Promise<ToolOutput>;
}

const REASONS: Record<string, string> = {
  EACCES: "Permission denied.",
  EPERM: "Permission denied.",
  ELOOP: "The path is a loop of symbolic links.",
};

/** Rejects only if the signal aborts. Any other failure is a result, for the model to read. */
export async function callWithHooks(
  call: HookedCall,
  hooks: readonly Hook[],
  signal: AbortSignal,
  logger: Logger,
): Promise<ToolResult> {
  let input: ToolInput = {};
  const failed = (error: unknown): ToolOutput => {
    signal.throwIfAborted();
    const { code = "", message = String(error) } = Object(error) as Partial<NodeJS.ErrnoException>;
    return { text: Object.hasOwn(REASONS, code) ? (REASONS[code] as string) : message, isError: true };
  };
  const blocked = (text: string): ToolResult => ({ text, isError: true, blocked: true, input });
  const event = (name: HookEvent["hook_event_name"]): HookEvent => ({
    hook_event_name: name,
    tool_name: call.name,
    tool_input: input,
    ...call.locate(input),
  });

  try {
    signal.throwIfAborted();
    input = asInput(call.name, call.input);
    input = call.check(input);
    for (const hook of hooks) {
      const { deny, updatedInput } = await consult(hook, event("PreToolUse"), signal, logger);
      if (deny !== undefined) return blocked(`A hook blocked this call: ${deny}`);
      // A rewrite that does not speak of the executor must not move the call to the default one.
      if (updatedInput)
        input = call.check({ ...(input.executor ? { executor: input.executor } : {}), ...updatedInput });
    }
    const after = event("PostToolUse");
    const output = await call.run(input).catch(failed);
    signal.throwIfAborted();
    const isError = output.isError ?? false;
    for (const hook of hooks) {
      const { deny } = await consult(
        hook,
        { ...after, tool_response: { text: output.text, is_error: isError } },
        signal,
        logger,
      );
      if (deny !== undefined) return blocked(`The call ran, but a hook withheld its result: ${deny}`);
    }
    return { ...output, isError, blocked: false, input };
  } catch (error) {
    return { ...failed(error), isError: true, blocked: false, input };
  }
}
