import { resolve } from "node:path";
import type { Engine, EventOptions, StartedRun } from "@stepgate/engine";
import { type Command, InvalidArgumentError, Option } from "commander";
import { CommandError } from "../errors.js";
import { problemLines } from "../output/format.js";
import { stderr } from "../output/streams.js";
import { addHeader } from "../parse-options.js";

interface RunOptions extends Omit<EventOptions, "headers"> {
  readonly header?: EventOptions["headers"];
  readonly input?: string;
  readonly set?: Readonly<Record<string, string>>;
  readonly wait: boolean;
}

const LOOKS_LIKE_FILE = /\.ya?ml$|^\.{0,2}\//i;

export function addRunCommand(program: Command): void {
  program
    .command("run")
    .description("run a pipeline and show each step live")
    .argument("<pipeline>", "a YAML file, or the name of a pipeline in pipeline_config_dir")
    .option("--input <file>", "the event, as JSON; - reads stdin")
    .option("--set <name=value>", "one of the pipeline's inputs; may be repeated", addInput)
    .option("--source <name>", "the source that reads the input, with no signature")
    .option("--header <header>", "'Name: value', for the source to read; may be repeated", addHeader)
    .addOption(
      new Option("--strategy <name>", "what to take of a group of alerts").choices([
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
  options: RunOptions,
): Promise<() => Promise<StartedRun>> {
  const { input, source, header: headers, strategy, team, set: inputs } = options;
  const takesLists = checkSource(engine, options);
  const candidates = engine.listPipelines().filter((info) => (file ? info.file === file : info.name === target));
  const pipeline = candidates.find(({ definition }) => definition) ?? candidates[0];
  // The engine knows best what to say of a name that it lacks.
  if (!pipeline) return () => engine.start(target);

  const ofConfig = engine.problems.filter((problem) => problem.file === engine.settings.config_file);
  stderr.lines(await problemLines([...ofConfig, ...pipeline.problems]));
  const { definition } = pipeline;
  if (!definition) throw new CommandError(`${target} cannot run until this is mended.`);
  const { readInput } = await import("../read-input.js");
  const event = input === undefined ? {} : await readInput(input, engine.settings.limits.body_bytes, takesLists);
  return () =>
    engine.start(definition.name, event, { source, headers, strategy, team, inputs }).catch((error: Error) => {
      if (!("inputs" in error) || !definition.inputs || inputs) throw error;
      throw new CommandError(`${error.message} Give an input with --set NAME=VALUE.`);
    });
}

function addInput(text: string, earlier: RunOptions["set"] = {}): RunOptions["set"] {
  const [, name, value] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (name === undefined || value === undefined)
    throw new InvalidArgumentError("Give a name, an equals sign and a value, as in service=checkout.");
  if (Object.hasOwn(earlier, name)) throw new InvalidArgumentError(`"${name}" is set twice. Give it once.`);
  return { ...earlier, [name]: value };
}

/** Gives whether the input is a sender's own body. Otherwise it is a plain event, for the engine's first source. */
function checkSource(engine: Engine, { input, source, header, strategy }: RunOptions): boolean {
  const [plain, ...others] = engine.listSources().map(({ name }) => name);
  if (source === undefined || source === plain) {
    const unused = strategy ? "--strategy" : header && "--header";
    if (!unused) return false;
    throw new CommandError(`${unused} has no effect on a plain event. Add --source with one of: ${others.join(", ")}.`);
  }
  if (!others.includes(source))
    throw new CommandError(
      `There is no source "${source}". Use one of ${[plain, ...others].join(", ")}, or add it under "sources" in the config.`,
    );
  if (input === undefined)
    throw new CommandError(`--source ${source} needs a body to read. Give it with --input FILE.`);
  return true;
}
