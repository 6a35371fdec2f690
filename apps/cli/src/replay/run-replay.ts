import { setTimeout as sleep } from "node:timers/promises";
import type { ReplayReport } from "@stepgate/reports";
import type { Command } from "commander";
import type { Client } from "../client/client.js";
import { CommandError, reportError } from "../errors.js";
import { EXIT } from "../exit-codes.js";
import { handleSignals } from "../following/signals.js";
import { commandLine, globalOptions } from "../global-options.js";
import { count } from "../output/format.js";
import { paint } from "../output/line.js";
import { stderr, stdout } from "../output/streams.js";
import { describeReplay } from "./describe-replay.js";

export interface ReplayOptions {
  readonly step?: string;
  readonly last?: number;
  readonly model?: string;
  readonly show?: string | true;
}

const FIRST_POLL_MS = 50;
const LONGEST_POLL_MS = 2000;

export async function runReplay(
  client: Client,
  command: Command,
  pipeline: string,
  options: ReplayOptions,
): Promise<void> {
  const { step, last, model } = options;
  if (step === undefined)
    throw new CommandError("Name the step with --step NAME, or add --show for the latest replay.");
  const starting = client.startReplay({ pipeline, step, last, model });
  const left = new AbortController();
  let cancelling: Promise<void> | undefined;
  handleSignals({
    cancel(): Promise<void> {
      cancelling ??= starting
        .then(
          ({ id }) => cancelRest(client, id),
          () => {},
        )
        .catch(reportError);
      return cancelling;
    },
    shutDown: () => left.abort(),
  });
  let report = await starting;
  if (report.id !== null) {
    const started = report.samples.filter((sample) => sample.new).length;
    const again = commandLine(command, "replay", pipeline, "--show", report.id);
    stderr.line(paint("dim", `Replaying ${report.step} on ${count(started, "run")}. The results are kept: ${again}`));
    const causes = new Map(report.samples.map(({ run_id, cause }) => [run_id, cause]));
    const latest = await follow(client, report.id, left.signal);
    // Only the start knows why a replay could not be stored.
    report = {
      ...latest,
      samples: latest.samples.map((sample) => ({ ...sample, cause: causes.get(sample.run_id) ?? sample.cause })),
    };
  }
  await cancelling;
  print(command, report);
}

export async function showReplay(
  client: Client,
  command: Command,
  pipeline: string,
  { show }: ReplayOptions,
): Promise<void> {
  const id = typeof show === "string" ? show : (await client.listReplays(pipeline))[0]?.id;
  if (id === undefined) throw new CommandError(`No replay of "${pipeline}" is stored. Start one with --step NAME.`);
  const report = await client.getReplay(id);
  if (report.pipeline !== pipeline)
    throw new CommandError(`That replay is of "${report.pipeline}", and not of "${pipeline}".`);
  print(command, report);
}

/** Until all have ended, or none can move by itself. */
async function follow(client: Client, id: string, signal: AbortSignal): Promise<ReplayReport> {
  try {
    for (let delay = FIRST_POLL_MS, stuck = 0; ; delay = Math.min(2 * delay, LONGEST_POLL_MS)) {
      const report = await client.getReplay(id);
      const statuses = report.samples.map((sample) => sample.new?.status);
      const isStuck =
        !statuses.includes("running") && (statuses.includes("waiting") || statuses.includes("interrupted"));
      // Between two replays of one queue nothing runs for a moment, and so it is between two attempts.
      stuck = isStuck ? stuck + 1 : 0;
      if (report.totals.unfinished === 0 || (stuck > 1 && delay === LONGEST_POLL_MS) || signal.aborted) return report;
      stderr.setFooter([
        [paint("dim", `${count(report.totals.unfinished, "replay")} to go. Ctrl-C keeps those that have finished.`)],
      ]);
      await sleep(delay, undefined, { signal }).catch(() => {});
    }
  } finally {
    stderr.setFooter([]);
  }
}

/** The last first, or cancelling one would let the next in its queue begin. */
async function cancelRest(client: Client, id: string | null): Promise<void> {
  if (id === null) return;
  stderr.line(paint("yellow", "Cancelling the replays that have not finished."));
  for (const sample of (await client.getReplay(id)).samples.toReversed())
    if (sample.new?.verdict === null)
      await client.cancel(sample.new.run_id, "The replay was cancelled with Ctrl-C.", false);
}

function print(command: Command, report: ReplayReport): void {
  if (globalOptions(command).json) stdout.json(report);
  else stdout.lines(describeReplay(report, process.stdout.columns ?? Number.POSITIVE_INFINITY));
  const results = report.samples.flatMap((sample) => sample.new ?? []);
  if (report.totals.unfinished > 0) process.exitCode = EXIT.waiting;
  else if (results.length === 0 || results.some(({ verdict }) => verdict === "failed" || verdict === null))
    process.exitCode = EXIT.failed;
}
