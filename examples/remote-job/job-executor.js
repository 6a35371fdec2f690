import { defineExecutor } from "@stepgate/core";
import { z } from "zod";

const result = z.object({ exit_code: z.number() });

export default defineExecutor({
  name: "job",
  config: z.object({ url: z.string().describe("The job service"), task: z.string().describe("A template") }),
  reentrant: true,
  describe: () => ({
    templates: [
      { path: ["url"], env: true, escape: "url" },
      { path: ["task"], strict: true },
    ],
  }),

  async run({ config, context }) {
    const url = context.render(config.url, { env: true, escape: "url" });
    const task = context.render(config.task, { strict: true });
    // The job is named before it starts. A crash then cannot start two, and it can be cancelled if the reply is lost.
    const job = `${url}/jobs/${encodeURIComponent(context.idempotencyKey)}-${context.attempt}`;
    const { value } = await context.waitFor("job", {
      kind: "job",
      callback: true,
      message: `The job "${task}"`,
      data: { job },
      announce: ({ callback_url }) => call("PUT", job, { task, callback_url }),
    });
    const { exit_code } = result.parse(value);
    return {
      confidence: exit_code === 0 ? 1 : 0,
      summary: `"${task}" ended with ${exit_code}.`,
      fields: { exit_code },
    };
  },

  answerWait: (_, { value }) =>
    result.safeParse(value).success
      ? { action: "settle", value }
      : { action: "refuse", message: 'Send the result as {"exit_code": 0}.' },

  // The run was cancelled, or the step timed out.
  async onWaitClosed({ status, data }) {
    if (status !== "settled") await call("DELETE", data.job, {});
  },
});

async function call(method, url, body) {
  const response = await fetch(url, {
    method,
    body: JSON.stringify(body),
    signal: AbortSignal.timeout(10_000),
  });
  if (!response.ok) throw new Error(`The job service answered ${response.status}.`);
}
