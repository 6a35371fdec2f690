import { resolve } from "node:path";
import type { Engine, EventOptions, StartedRun } from "@stepgate/engine";
import { type Command, Option } from "commander";
import { CommandError } from "../errors.js";
import { problemLines } from "../output/format.js";
import { stderr } from "../output/streams.js";

interface RunOptions extends EventOptions {
  readonly input?: string;
  readonly wait: boolean;
}

const LOOKS_LIKE_FILE = /\.ya?ml$|^\.{0,2}\//i;

export function addRunCommand(program: Command): void {
  program
    .command("run")
    .description("run a pipeline and show each step live")
    .argument("<pipeline>", "a YAML file, or the name of a pipeline in pipeline_config_dir")
    .option("--input <file>", "the event, as JSON; - reads stdin")
    .addOption(new Option("--source <shape>", "the shape of the event").choices(["generic", "alertmanager"]))
    .addOption(
      new Option("--strategy <name>", "what to take of an Alertmanager group").choices([
        "most_severe",
        "common_labels",
        "each",
      ]),
    )
    .option("--team <name>", "the team that the run belongs to")
    .option("--no-wait", "return once the run can only wait")
    .action(async (target: string, options: RunOptions, command: Command) => {
      const { followRun } = await import("../following/follow.js");
      const file = LOOKS_LIKE_FILE.test(target) ? resolve(target) : undefined;
      await followRun(command, {
        wait: options.wait,
        engineOptions: { pipelineFiles: file ? [file] : [] },
        prepare: (engine) => prepare(engine, target, file, options),
      });
    });
}

async function prepare(
  engine: Engine,
  target: string,
  file: string | undefined,
  { input, source, strategy, team }: RunOptions,
): Promise<() => Promise<StartedRun>> {
  if (source === "alertmanager" && input === undefined)
    throw new CommandError("--source alertmanager needs the alert. Give it with --input FILE.");
  if (strategy && source !== "alertmanager")
    throw new CommandError("--strategy applies only to alerts. Add --source alertmanager.");
  const candidates = engine.listPipelines().filter((info) => (file ? info.file === file : info.name === target));
  const pipeline = candidates.find(({ definition }) => definition) ?? candidates[0];
  // The engine knows best what to say of a name that it lacks.
  if (!pipeline) return () => engine.start(target);

  const ofConfig = engine.problems.filter((problem) => problem.file === engine.settings.config_file);
  stderr.lines(await problemLines([...ofConfig, ...pipeline.problems]));
  const { definition } = pipeline;
  if (!definition) throw new CommandError(`${target} cannot run until this is mended.`);
  const { readInput } = await import("../read-input.js");
  const event = input === undefined ? {} : await readInput(input, engine.settings.limits.body_bytes);
  return () => engine.start(definition.name, event, { source, strategy, team });
}
