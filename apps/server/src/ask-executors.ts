import type { BaseExecutor } from "@stepgate/core";
import { untilAborted } from "@stepgate/core/host";
import type { Engine } from "@stepgate/engine";

const ANSWER_SECONDS = 10;

/** One that is merely installed is left alone, since it would call its default address. */
export function executorsInUse(engine: Engine): string[] {
  const inUse = engine.listExecutors().filter((info) => info.configured || info.used || info.package === null);
  return inUse.map(({ name }) => name);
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
