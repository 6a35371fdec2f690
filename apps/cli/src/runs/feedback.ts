import { readDecidedCase } from "@stepgate/autonomy";
import type { Feedback, FeedbackInput } from "@stepgate/engine";
import type { Command } from "commander";
import type { Client } from "../client/client.js";
import { withClient } from "../client/with-client.js";
import { CommandError } from "../errors.js";
import { globalOptions } from "../global-options.js";
import { time } from "../output/format.js";
import { stderr, stdout } from "../output/streams.js";
import { table } from "../output/table.js";
import { requireRun } from "./read-tree.js";

export interface FeedbackOptions {
  readonly step?: string;
  readonly notes?: string;
  readonly remove?: boolean;
}

/** Gives a mark, removes one's own, or with neither lists everyone's. */
export async function feedback(
  command: Command,
  id: string,
  outcome: FeedbackInput["outcome"] | undefined,
  { step, notes, remove }: FeedbackOptions,
): Promise<void> {
  if (remove && outcome) throw new CommandError(`--remove takes no outcome. Leave out "${outcome}", or --remove.`);
  if (notes !== undefined && !outcome)
    throw new CommandError("--notes needs an outcome: correct, partial or incorrect.");
  const { json } = globalOptions(command);
  const subject = step === undefined ? "the run" : `step "${step}"`;
  await withClient(command, outcome || remove ? "act" : "read", async (client) => {
    if (outcome) {
      const given = await client.giveFeedback(id, { step, outcome, notes });
      if (json) stdout.json(given);
      else stdout.line(`Recorded ${subject} as ${given.outcome}.`);
      // The mark is stored, so a failure to read what came of it must not look like a failure to store it.
      if (outcome === "incorrect") await tellOfWithdrawal(client, id).catch(() => {});
      return;
    }
    const { steps } = await requireRun(client, id);
    if (step !== undefined && !steps.some(({ name }) => name === step))
      throw new CommandError(`Run ${id} has no step ${JSON.stringify(step)}.`);
    if (!remove) return list(client, id, step, json);
    const removed = await client.removeFeedback(id, step);
    if (json) return stdout.json({ removed });
    stdout.line(removed ? `Removed your mark on ${subject}.` : `You had no mark on ${subject}, so nothing changed.`);
  });
}

async function tellOfWithdrawal(client: Client, id: string): Promise<void> {
  const { pipeline_name, steps } = await requireRun(client, id);
  if (!steps.some(({ raw_response }) => readDecidedCase(raw_response)?.route === "autonomy")) return;
  for (const { step, last_withdrawal: last } of (await client.getAutonomy(pipeline_name)).approvals)
    if (last?.run_id === id) stderr.line(`Autonomy had approved this run, so the autonomy of "${step}" is withdrawn.`);
}

/** The latest first, which is the one that calibration uses. */
export function allMarks({ others = [], ...latest }: Feedback): Feedback[] {
  return [latest, ...others];
}

async function list(client: Client, id: string, step: string | undefined, json = false): Promise<void> {
  const marks = (await client.getFeedback(id)).filter((on) => step === undefined || on.step === step).flatMap(allMarks);
  if (json) return stdout.json(marks);
  if (marks.length === 0) return stderr.line("Nobody has given feedback.");
  const rows = marks.map((mark) => [
    mark.step ?? "(run)",
    mark.outcome,
    mark.user ?? "",
    time(mark.at),
    mark.notes ?? "",
  ]);
  stdout.lines(table(["ON", "OUTCOME", "BY", "AT", "NOTES"], rows));
}
