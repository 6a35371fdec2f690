import { createHash } from "node:crypto";
import { appendFile, mkdir, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { BaseExecutor } from "@stepgate/core";
import { z } from "zod";

/** Opens a change ticket, which is a text file here, and waits until it is accepted or declined. */
export default class TicketExecutor extends BaseExecutor {
  static configSections = {
    "executors.ticket": z.object({ folder: z.string().optional().describe("Where tickets are kept.") }),
  };

  name = "ticket";
  configSchema = z.object({
    title: z.string().describe("The change that is asked for. A template."),
    expires_seconds: z.number().positive().default(86_400).describe("How long the ticket stays open."),
  });
  // Every side effect is inside `once` or `announce`, so the engine may enter the step again after a crash.
  reentrant = true;

  constructor({ folder = "tickets" } = {}, { configDirectory = "." } = {}) {
    super();
    this.folder = resolve(configDirectory, folder);
  }

  describe() {
    return { templates: [{ path: ["title"] }] };
  }

  async execute({ executor_config: config }, context) {
    const title = context.render(config.title).replace(/\s+/g, " ");
    const ticket = await context.once("open", () => this.#open(title, context.idempotencyKey));
    const note = (line) => appendFile(join(this.folder, `${ticket}.txt`), `${line}\n`, { mode: 0o600 });

    // The run leaves memory here. On waking, `execute` starts again from the top, and `once` gives the same ticket.
    const outcome = await context.waitFor("decision", {
      message: `${ticket}: ${title}`,
      timeoutSeconds: config.expires_seconds,
      announce: (wait) => note(`token: ${wait.token}`),
    });
    const decision = outcome.status === "settled" ? outcome.value : "expired";
    await context.once("close", () => note(`closed: ${decision}`));

    const summary = `${ticket}: ${decision}.`;
    if (decision !== "accepted") context.report({ veto: summary });
    return { confidence: decision === "accepted" ? 1 : 0, summary, fields: { ticket } };
  }

  answerWait(_wait, { value }) {
    if (value === "accepted" || value === "declined") return { action: "settle", value };
    return { action: "refuse", message: 'Answer "accepted" or "declined".' };
  }

  /** The id comes from the key, so an action that a crash cut off makes the same ticket when it runs again. */
  async #open(title, key) {
    const ticket = `CHG-${createHash("sha256").update(key).digest("hex").slice(0, 12)}`;
    await mkdir(this.folder, { recursive: true });
    await writeFile(join(this.folder, `${ticket}.txt`), `title: ${title}\n`, { mode: 0o600 });
    return ticket;
  }
}
