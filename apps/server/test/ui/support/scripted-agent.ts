import { BaseExecutor, type ExecutionContext, type StepConfig, StepgateError } from "@stepgate/core";
import { z } from "zod";

const schema = z.object({
  agent: z.string().default("sre"),
  model: z.string().default("large-2"),
  reply: z.record(z.string(), z.unknown()).default({}),
  trace: z.array(z.looseObject({ type: z.string() })).default([]),
  error: z.string().optional(),
  hold: z.boolean().default(false),
});

/** An agent that gives the trace and the reply that its step writes out. With `hold` it waits for the test first. */
export class ScriptedAgent extends BaseExecutor<z.output<typeof schema>> {
  readonly name = "agent";
  readonly configSchema = schema;
  readonly held = new Map<string, { context: ExecutionContext; release(): void }>();
  agents = {
    sre: { soul: "You look into alerts.\nNever guess: read the logs first.", config: "name: sre\nmodel: acme/large-2" },
  } as Record<string, { soul: string | null; config: string | null }>;
  outage: string | undefined;

  async execute(step: StepConfig<z.output<typeof schema>>, context: ExecutionContext) {
    const { name, executor_config: config } = step;
    context.render(step.prompt_template);
    const usage = { input_tokens: 1840, output_tokens: 212 };
    context.report({ agent: config.agent, provider: "acme", model: context.render(config.model), usage });
    for (const event of config.trace) context.trace(context.renderValue(event) as typeof event);
    if (config.hold) {
      await new Promise<void>((release, reject) => {
        this.held.set(name, { context, release });
        context.signal.addEventListener("abort", () => reject(context.signal.reason));
      });
    }
    if (config.error) throw new StepgateError(context.render(config.error), { code: "scripted" });
    const reply = { confidence: 1, summary: "Done.", ...(context.renderValue(config.reply) as object) };
    return { raw_response: { text: JSON.stringify(reply) }, ...reply };
  }

  override async listAgents() {
    if (this.outage) throw new Error(this.outage);
    const details = { model: "acme/large-2", model_fallbacks: ["acme/small-2"], tools: ["read_logs", "query_metrics"] };
    return Object.keys(this.agents).map((name) => ({ name, ...details }));
  }

  override async getAgent(name: string) {
    if (this.outage) throw new Error(this.outage);
    return new Map(Object.entries(this.agents)).get(name);
  }
}
