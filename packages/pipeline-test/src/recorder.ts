import type { Logger, RunContext, StepDescription } from "@stepgate/core";
import { valueAt } from "@stepgate/core/host";
import { compile, isTemplateError } from "@stepgate/core/template";

type Described = NonNullable<StepDescription["templates"]>[number];

export interface Rendered {
  readonly text?: string;
  readonly config?: unknown;
}

const MUTED = /^Not sent to .*?, because the run is in testing: /;

/** Keeps what the run's record leaves out: how often each step was called, and with what, and each notification's text. */
export class Recorder {
  /** By each step's full name. The config is that of its last call. */
  readonly steps = new Map<string, { calls: number; config: unknown }>();
  /** By run, in the order in which they were sent. */
  readonly notifications = new Map<string, Rendered[]>();

  /** The `log` channel and the testing stage send a notification nowhere else. */
  readonly logger: Logger = {
    debug: this.#hear.bind(this),
    info: this.#hear.bind(this),
    warn: this.#hear.bind(this),
    error: this.#hear.bind(this),
  };

  noteCall(step: string, config: unknown): void {
    this.steps.set(step, { calls: (this.steps.get(step)?.calls ?? 0) + 1, config });
  }

  noteNotification(runId: string, rendered: Rendered): void {
    this.notifications.set(runId, [...(this.notifications.get(runId) ?? []), rendered]);
  }

  #hear(message: string, fields: Record<string, unknown> = {}): void {
    if (fields.notification !== undefined)
      this.noteNotification(String(fields.run_id), { text: message.replace(MUTED, "") });
  }
}

/** The config with its templates rendered. `${NAME}` stays as it is written, so no secret is needed. */
export function renderConfig(config: unknown, description: StepDescription | undefined, context: RunContext): unknown {
  let rendered: unknown = JSON.parse(JSON.stringify(config ?? {}));
  for (const described of description?.templates ?? []) {
    const { path, native, variables = [] } = described;
    const template = valueAt(rendered, path);
    if (template === undefined) continue;
    refuseAsExecutor(template, described, context);
    // Only the executor can render a template with variables of its own.
    if (variables.length > 0) continue;
    const value = context.renderValue(template, { native });
    if (path.length === 0) rendered = value;
    else Reflect.set(valueAt(rendered, path.slice(0, -1)) as object, path.at(-1) ?? "", value);
  }
  return rendered;
}

/** Throws what the executor's own rendering would, as far as that can be known with no environment variables. */
function refuseAsExecutor(template: unknown, described: Described, context: RunContext): void {
  const { env, escape: mode, strict, variables = [] } = described;
  if (typeof template === "object" && template !== null) {
    for (const item of Object.values(template)) refuseAsExecutor(item, described, context);
  }
  if (typeof template !== "string" || (!mode && !strict)) return;
  // Only the executor knows its own variables.
  if (compile(template).references.some(({ path }) => variables.includes(path[0] ?? ""))) return;
  const hasEnv = env === true && template.includes("${");
  // Where `${NAME}` runs straight into a value or a parameter, it may hold the "?".
  const source = hasEnv && mode === "url" ? template.replace(/\$\{[^{}]*\}(?=&|\{[{%])/g, "$&?") : template;
  try {
    context.render(source, { escape: mode, strict });
  } catch (thrown) {
    if (!hasEnv || !isTemplateError(thrown) || thrown.code !== "escape") throw thrown;
  }
}
