import type { BaseExecutor } from "@stepgate/core";
import { untilAborted } from "@stepgate/core/host";
import type { Engine, PipelineInfo } from "@stepgate/engine";
import { parseYaml } from "@stepgate/yaml-file";
import { textsIn } from "./texts-in.js";

const ANSWER_SECONDS = 10;

/** One that is merely installed is left alone, since it would call its default address. */
export function executorsInUse(engine: Engine): string[] {
  const named = namedInFailedFiles(engine);
  return engine
    .listExecutors()
    .filter((info) => info.configured || info.used || info.package === null || named.has(info.name))
    .map(({ name }) => name);
}

/** A pipeline may have failed to load because of one of the executor's own files, which is when people look for it. */
function namedInFailedFiles(engine: Engine): Set<string> {
  const failed = engine.listPipelines().filter(({ definition }) => !definition);
  const read = ({ text, file }: Pick<PipelineInfo, "text" | "file">): unknown =>
    parseYaml(text ?? "", file, engine.settings.limits).value;
  const written = failed.map(read);
  const used = new Set(textsIn(written, "use"));
  const steps = engine.listLibrarySteps().filter(({ name }) => used.has(name ?? ""));
  return new Set(textsIn([written, steps.map(read)], "executor"));
}

/** Ends in time even if the executor ignores its signal. It rejects with a message that is fit to show. */
export async function askExecutor<Answer>(
  engine: Engine,
  name: string,
  ask: (executor: BaseExecutor, signal: AbortSignal) => Promise<Answer> | undefined,
): Promise<Answer | undefined> {
  const signal = AbortSignal.timeout(ANSWER_SECONDS * 1000);
  try {
    const answer = engine.getExecutor(name).then((executor) => ask(executor, signal));
    return await untilAborted(answer, signal);
  } catch (error) {
    const cause = signal.aborted ? `No answer within ${ANSWER_SECONDS} s.` : String(Object(error).message ?? error);
    throw new Error(engine.mask(cause));
  }
}
