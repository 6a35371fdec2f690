import { createHmac } from "node:crypto";
import { join } from "node:path";
import { defineExecutor } from "@stepgate/core";
import { createEngine } from "@stepgate/engine";
import { tempDirectory } from "@stepgate/test-support";
import { expect, onTestFinished } from "vitest";
import { z } from "zod";
import { sources } from "../src/index.js";

export const SECRET = "a secret of the test's";
export const WHSEC = `whsec_${Buffer.from(SECRET).toString("base64")}`;

export const hmac = (text, secret = SECRET, encoding = "hex") =>
  createHmac("sha256", secret).update(text).digest(encoding);
export const now = () => Math.floor(Date.now() / 1000);

const done = { confidence: 1, summary: "done" };
const executors = [
  defineExecutor({ name: "quick", config: z.object({}), run: () => done }),
  defineExecutor({
    name: "slow",
    config: z.object({}),
    run: ({ context: { signal } }) =>
      new Promise((_, reject) => signal.addEventListener("abort", () => reject(signal.reason))),
  }),
];

/** A real engine with the source `it`, and a pipeline for all of its events. A `slow` run lasts until it is cancelled. */
export async function start(entry, { trigger, executor = "quick", env = {} } = {}) {
  const text = typeof entry === "string" ? entry : JSON.stringify({ sources: { it: entry } });
  const engine = await createEngine({
    config: join(tempDirectory({ "config.yaml": text }), "config.yaml"),
    env,
    executors,
    sourceTypes: sources,
    pipelines: [
      { name: "take", stage: "production", trigger: { match: {}, ...trigger }, steps: [{ name: "a", executor }] },
    ],
  });
  onTestFinished(async () => {
    for (const { id } of await engine.listRuns({ status: "running" })) await engine.cancel(id);
    await engine.close();
  });
  if (engine.problems.length > 0)
    throw new Error(engine.problems.map(({ path, message }) => `${path.join(".")}: ${message}`).join("\n"));
  const receive = ({ body, headers }, source = "it") =>
    engine.receive({ bytes: Buffer.from(body), headers }, { source });
  const eventOf = async ({ run_id }) => (await engine.getRun(run_id)).normalised_context;
  return {
    engine,
    receive,
    eventOf,
    event: async (request) => eventOf((await receive(request))[0]),
    /** Sends them in turn, and lets each quick run end. */
    async statuses(...requests) {
      const statuses = [];
      for (const request of requests) {
        for (const { status, run_id } of await receive(request)) {
          statuses.push(status);
          if (status === "accepted" && executor === "quick") await engine.waitForRun(run_id);
        }
      }
      return statuses;
    },
  };
}

/** Runs that last, and that a resolution cancels. */
export const CANCELLING = { executor: "slow", trigger: { on_resolved: "cancel" } };
/** Leaves only the replay rule to hold an event back, once the earlier run has ended. */
export const NO_WINDOW = { trigger: { dedup: { window_seconds: 0 } } };

export const refusal = (code, text = "") => ({ code, message: expect.stringContaining(text) });
export const withHeaders = (request, headers) => ({ ...request, headers: { ...request.headers, ...headers } });
