import type { Logger } from "@stepgate/core";
import { untilAborted } from "@stepgate/core/host";
import type { Environment } from "../contract.js";

export type ToolInput = Readonly<Record<string, unknown>>;

/** Who makes the calls. Outside a pipeline there is no run and no step. */
export interface Caller {
  readonly run_id?: string;
  readonly step?: string;
  readonly agent?: string;
}

export interface HookEvent extends Caller {
  readonly hook_event_name: "PreToolUse" | "PostToolUse";
  readonly tool_name: string;
  readonly tool_input: ToolInput;
  /** The environment that the call goes to, whether or not `tool_input` names it. */
  readonly executor: string;
  /** The working directory there. */
  readonly cwd: string;
  /** After the call only. */
  readonly tool_response?: { readonly text: string; readonly is_error: boolean };
}

export interface HookDecision {
  /** Blocks the call, or after it withholds the result. The model sees this reason. */
  readonly deny?: string;
  /** Before the call, has a person decide, and tells them why. With nobody to ask, and after the call, it is a `deny`. */
  readonly ask?: string;
  /** Replaces the input, before the call only. */
  readonly updatedInput?: ToolInput;
}

export interface Hook {
  readonly event: HookEvent["hook_event_name"];
  /** Names joined by `|`, or a regular expression. Empty or absent matches every tool. */
  readonly matcher?: string;
  /** What happens if `run` throws. Default `block`. */
  readonly onFailure?: "block" | "allow";
  /** Returns nothing to let the call go on. `environment` opens the one that the call goes to. */
  run(
    event: HookEvent,
    signal: AbortSignal,
    environment?: () => Promise<Environment>,
  ): HookDecision | undefined | Promise<HookDecision | undefined>;
}

/** The names in a matcher that is only a list of them. */
export function namesIn(matcher: string): string[] | undefined {
  return /^[\w|\s-]+$/.test(matcher) ? matcher.split("|").map((name) => name.trim().toLowerCase()) : undefined;
}

/** Throws if the matcher is not a valid expression. */
export function matches(matcher: string, toolName: string): boolean {
  if (matcher.trim() === "" || matcher === "*") return true;
  return namesIn(matcher)?.includes(toolName.toLowerCase()) ?? new RegExp(matcher, "i").test(toolName);
}

export interface HookSetting {
  readonly signal: AbortSignal;
  readonly logger: Logger;
  open(id: string): Promise<Environment>;
}

/** What one hook says of a call. */
export async function consult(
  hook: Hook,
  event: HookEvent,
  { signal, logger, open }: HookSetting,
): Promise<HookDecision> {
  try {
    if (hook.event !== event.hook_event_name || !matches(hook.matcher ?? "", event.tool_name)) return {};
    return (
      (await untilAborted(
        Promise.resolve(hook.run(structuredClone(event), signal, () => open(event.executor))),
        signal,
      )) ?? {}
    );
  } catch (error) {
    signal.throwIfAborted();
    const message = `A ${hook.event} hook failed: ${error instanceof Error ? error.message : error}`;
    logger.warn(message, { tool: event.tool_name });
    return hook.onFailure === "allow" ? {} : { deny: message };
  }
}
