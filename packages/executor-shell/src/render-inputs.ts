import { type RunContext, StepgateError } from "@stepgate/core";
import type { ShellConfig } from "./step-config.js";

export function renderArgs({ args }: ShellConfig, context: RunContext): string[] {
  return args.map((arg, index) => withoutNul(context.render(arg, { strict: true }), `args[${index}]`));
}

export function renderEnv({ env }: ShellConfig, context: RunContext): Record<string, string> {
  return Object.fromEntries(
    Object.entries(env).map(([name, value]) => [
      name,
      withoutNul(context.render(value, { env: true, strict: true }), `env.${name}`),
    ]),
  );
}

export function renderEnvironment({ environment }: ShellConfig, context: RunContext): string | undefined {
  return environment === undefined ? undefined : context.render(environment, { strict: true });
}

export function renderStdin({ stdin }: ShellConfig, context: RunContext): string | undefined {
  if (stdin === undefined) return undefined;
  const text = context.render(stdin, { env: true, strict: true });
  // A template loses its last line break, and a `while read` loop would then skip the last line.
  return stdin.endsWith("\n") && text !== "" && !text.endsWith("\n") ? `${text}\n` : text;
}

function withoutNul(text: string, place: string): string {
  if (!text.includes("\0")) return text;
  const message = `${place} holds a NUL character, which cannot be passed to a program. Encode the value, for example with the tojson filter.`;
  throw new StepgateError(message, { code: "bad_argument" });
}
